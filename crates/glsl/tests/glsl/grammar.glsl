precision highp float;
layout(triangles, invocations = 2) in;
layout(local_size_x = 8) in;
invariant gl_Position;
layout(std430, binding = 1 + 1) readonly buffer Points {
    vec4 points[];
} lists[2];
in gl_PerVertex {
    vec4 gl_Position;
} gl_in[];
flat centroid out ivec2 cell, cells[3];
patch out float weight;
attribute lowp vec2 old;
shared uint total;
subroutine vec3 Shade(vec3);
subroutine uniform Shade shade;
struct sample {
    float buffer, shared[2];
    struct {
        int inner;
    } nested;
} one;
const float[2] table = float[](1e-3, .5f), grid[2] = {{1., 2.lf}, {0x1Fu, 4294967295}};

subroutine(Shade) vec3 plain(const in vec3 colour) {
    return colour;
}

float[2] pair(out float[2] both, int);

void main@around() {
    sample precise, patch[2];
    precise.buffer = table.length() + float[2](1., 2.)[0] + (1.).x;
    a = b += c ? d = 1 : (e = 2), (f, g);
    a = -(-b) - (c - d) * ~e++ + (a ? b : c).x;
    a[(i, j)] = f((a, b)) << 1 >= 2 ^^ !b && c | d;
    for (; ;) {
        break;
    }
    for (int i = 0; bool more = i < 2; i++, j--) {
        continue;
    }
    while (bool more = f()) {
        discard;
    }
    do {
        {
            ;
        }
    } while (a);
    if (a) {
        if (b) {
            return;
        }
    } else if (c) {
    } else {
        switch (a) {
            case 1:
            default:
            break;
        }
    }
}
