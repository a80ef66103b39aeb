#extension GL_OES_standard_derivatives : enable
precision mediump float;
uniform vec2 u_resolution, mouse;
uniform sampler2D u_picture;
varying vec2 v_texcoord, surfacePosition;

int cross(int a) { int a = 2; return a; }

void main() {
    if (dFdx(surfacePosition.x) < mouse.x) discard;
    gl_FragData[0] = texture2D(u_picture, v_texcoord / u_resolution) * float(cross(1));
}
