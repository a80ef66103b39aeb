
// A physically based material, seen through a camera.

in vec3 world_position, world_normal;
in vec2 texture_uv;
// Albedo and transparency; emission and translucency; index of refraction, metal, roughness and ambient occlusion.
flat in vec4 fragment_albedo, fragment_emissive, fragment_properties;
out vec4 pixel;

uniform sampler2D transparency_texture, albedo_texture, emissive_texture, metal_texture, roughness_texture, ao_texture;
uniform vec3 view_position, view_focus, ambient, tint, fog_color;
uniform float monochrome, fog_min, fog_max, fog_curve;
uniform mat4 pv_matrix;
// The light that enters each back face, and that face's distance from the eye.
uniform sampler2D backface_data;

vec3 mapped_colour(vec3 colour, bool is_used, sampler2D map) {
    return is_used ? colour_under(colour, textureLod(map, texture_uv, 0.0)) : colour;
}

float mapped_level(float level, bool is_used, sampler2D map) {
    return is_used ? level_under(level, textureLod(map, texture_uv, 0.0)) : level;
}

// The lights are sorted by kind.
void add_lights(Surface surface) {
    int first = 0;
    for (int index = 0; index < directional_count; index++) add_directional(surface, fragloom_light(first + index));
    first += directional_count;
    for (int index = 0; index < point_count; index++) add_point(surface, fragloom_light(first + index));
    first += point_count;
    for (int index = 0; index < ball_count; index++) add_ball(surface, fragloom_light(first + index));
    first += ball_count;
    for (int index = 0; index < spot_count; index++) add_spot(surface, fragloom_light(first + index));
    first += spot_count;
    for (int index = 0; index < line_count; index++) add_line(surface, fragloom_light(first + index));
}

void main() {
    vec3 offset = view_position - world_position, normal = normalize(world_normal);
    vec3 to_eye = normalize(orthographic ? view_position - view_focus : offset);
    float range = dot(offset, to_eye);

    vec3 albedo = mapped_colour(fragment_albedo.rgb, use_albedo_texture, albedo_texture);
    float metal = mapped_level(fragment_properties.y, use_metal_texture, metal_texture);
    float roughness = mapped_level(fragment_properties.z, use_roughness_texture, roughness_texture);
    Surface surface = surface_of(world_position, normal, to_eye, albedo, fragment_properties.x, metal, roughness);
    add_lights(surface);
    if (back_faces) {
        pixel = vec4(irradiance * surface.entering * (0.5 + 0.5 * albedo), range);
        return;
    }

    float opacity = 1.0 - mapped_level(fragment_albedo.a, use_transparency_texture, transparency_texture);
    float exposed = mapped_level(fragment_properties.w, use_ao_texture, ao_texture);
    vec3 diffuse = (irradiance + ambient * exposed) * surface.entering * albedo;

    vec3 emission = mapped_colour(fragment_emissive.rgb, use_emissive_texture, emissive_texture);
    vec3 glow = highlights + emitted(emission, dot(normal, to_eye));
    if (translucent && fragment_emissive.a > 0.0) {
        vec2 centre = gl_FragCoord.xy / vec2(textureSize(backface_data, 0));
        vec4 through = light_through(backface_data, pv_matrix, centre, world_position, to_eye, range, fragment_emissive.a);
        glow += through.rgb * albedo;
        opacity *= through.a;
    }
    if (foggy) {
        float fog = pow(clamp((range - fog_min) / (fog_max - fog_min), 0.0, 1.0), 1.0 / fog_curve);
        diffuse = mix(diffuse, fog_color, fog);
        glow *= 1.0 - fog;
    }
    vec3 colour = diffuse * opacity + glow;
    colour = mix(colour, vec3(luminance(colour)), monochrome) * tint;
    // A comparison with NaN is false too.
    pixel = vec4(abs(luminance(colour)) < 1e30 ? colour : vec3(0.0), opacity);
}
