// Runs a LÖVE shader once for each tile, and draws the joints between the tiles.
//   fragloom render mosaic.glsl -i photo.png -o mosaic.png -D tiles=24
#include "sepia.glsl"

extern number tiles = 16.0;

vec4 effect@around(vec4 colour, Image picture, vec2 uv, vec2 pixel) {
    vec2 inTile = fract(uv * tiles);
    if (min(inTile.x, inTile.y) < 0.1) return vec4(0.0, 0.0, 0.0, 1.0);
    return call_next_method(colour, picture, (floor(uv * tiles) + 0.5) / tiles, pixel);
}
