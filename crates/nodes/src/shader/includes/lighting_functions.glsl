const float Tau = radians(360.0);

float max3(vec3 numbers) {
    return max(max(numbers.x, numbers.y), numbers.z);
}

// The PCG hash, from Jarzynski and Olano, "Hash Functions for GPU Rendering" (2020).
uint hash(uint seed) {
    uint stepped = 747796405u * seed + 2891336453u;
    uint word = 277803737u * (stepped ^ stepped >> 4u + (stepped >> 28u));
    return word ^ word >> 22u;
}

float random(inout uint seed) {
    return float(seed = hash(seed)) * exp2(-32.0);
}

vec3 random3(inout uint seed) {
    float x = random(seed), y = random(seed), z = random(seed);
    return vec3(x, y, z);
}

void overlay_color_texture(sampler2D map, vec2 uv, inout vec3 colour) {
    colour = colour_under(colour, texture(map, uv));
}

void overlay_luminance_texture(sampler2D map, vec2 uv, inout float level) {
    level = level_under(level, texture(map, uv));
}

void compute_emissive_lighting(vec3 normal, vec3 to_eye, vec3 emission, inout vec3 specular) {
    specular += emitted(emission, dot(normalize(normal), normalize(to_eye)));
}

void compute_pbr_lighting(
    vec3 position, vec3 normal, vec3 to_eye, float ior, float roughness, float metal, float exposed, vec3 albedo,
    inout vec3 transmitted, inout vec3 diffuse, inout vec3 specular
) {
    Surface surface = surface_of(position, normalize(normal), normalize(to_eye), albedo, ior, metal, roughness);
    vec3 all_round = vec3(0.0);
    irradiance = highlights = vec3(0.0);
    for (int index = 0; index < nlights; index++) {
        mat4 light = fragloom_light(index);
        // These are the numbers of `TYPES`, in light.rs.
        switch (int(light[0].w)) {
        case 1: all_round += light[0].rgb; break;
        case 2: add_directional(surface, light); break;
        case 3: if (light[2].w > 0.0) add_ball(surface, light); else add_point(surface, light); break;
        case 4: add_spot(surface, light); break;
        default: add_line(surface, light);
        }
    }
    transmitted += irradiance * surface.entering * (0.5 + 0.5 * albedo);
    diffuse += (irradiance + all_round * exposed) * surface.entering * albedo;
    specular += highlights;
}

void compute_translucency(
    vec3 position, vec3 to_eye, float range, mat4 projection, sampler2D back_faces, vec3 albedo, float half_depth,
    inout float opacity, inout vec3 colour
) {
    vec4 seen = projection * vec4(position, 1.0);
    vec4 through = light_through(back_faces, projection, 0.5 + 0.5 * seen.xy / seen.w, position, to_eye, range, half_depth);
    colour += through.rgb * albedo;
    opacity *= through.a;
}
