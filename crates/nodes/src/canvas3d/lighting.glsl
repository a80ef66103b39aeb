
// Lambert diffuse and Cook-Torrance specular light: the GGX distribution, and Schlick's forms of the Fresnel and
// geometry terms. As in Flitter, neither is divided by pi. Less light than `FAINT` is left out.

struct Surface {
    vec3 position, normal, to_eye;
    vec3 reflectance;  // when seen head on
    vec3 entering;     // the share that is not reflected
    float spread;      // roughness to the fourth power
    float shadowing;
    float facing;      // the cosine between the normal and the eye
};

Surface surface_of(vec3 position, vec3 normal, vec3 to_eye, vec3 albedo, float ior, float metal, float roughness) {
    float mirrored = (ior - 1.0) / (ior + 1.0);
    vec3 reflectance = mix(vec3(mirrored * mirrored), albedo, metal);
    return Surface(
        position, normal, to_eye,
        reflectance, (1.0 - reflectance) * (1.0 - metal),
        roughness * roughness * roughness * roughness,
        (roughness + 1.0) * (roughness + 1.0) / 8.0,
        clamp(dot(normal, to_eye), 0.0, 1.0));
}

// Sums over the lights.
vec3 irradiance = vec3(0.0), highlights = vec3(0.0);

// What arrives from `way`, a unit vector. `share` is the part of the light that shines this way.
vec3 arriving(Surface surface, mat4 light, vec3 way, float range, float share) {
    vec4 falloff = light[3];
    float dimming = falloff.x + range * (falloff.y + range * (falloff.z + range * falloff.w));
    float slant = dot(surface.normal, way);
    return light[0].rgb * (slant > 0.0 ? share * slant / dimming : 0.0);
}

bool is_seen(vec3 light, float least) {
    return any(greaterThanEqual(abs(light), vec3(least)));
}

void add_highlight(Surface surface, vec3 way, vec3 light) {
    vec3 halfway = normalize(surface.to_eye + way);
    float aligned = clamp(dot(surface.normal, halfway), 0.0, 1.0);
    float grazing = 1.0 - clamp(dot(surface.to_eye, halfway), 0.0, 1.0), squared = grazing * grazing;
    vec3 fresnel = mix(surface.reflectance, vec3(1.0), squared * squared * grazing);
    float lobe = aligned * aligned * (surface.spread - 1.0) + 1.0;
    vec2 cosines = vec2(surface.facing, dot(surface.normal, way));
    vec2 masking = mix(cosines, vec2(1.0), surface.shadowing);
    float both = cosines.x * cosines.y;
    highlights += light * fresnel * (surface.spread * both / (lobe * lobe * masking.x * masking.y * (4.0 * both + 1e-6)));
}

void add_pinpoint(Surface surface, mat4 light, vec3 way, float range, float share) {
    vec3 amount = arriving(surface, light, way, range, share);
    if (is_seen(amount, FAINT * surface.spread)) {
        irradiance += amount;
        add_highlight(surface, way, amount);
    }
}

void add_directional(Surface surface, mat4 light) {
    add_pinpoint(surface, light, -light[2].xyz, 1.0, 1.0);
}

void add_point(Surface surface, mat4 light) {
    vec3 offset = light[1].xyz - surface.position;
    add_pinpoint(surface, light, normalize(offset), length(offset), 1.0);
}

void add_spot(Surface surface, mat4 light) {
    vec3 offset = light[1].xyz - surface.position, way = normalize(offset);
    float beam = (-dot(way, light[2].xyz) - light[2].w) / max(light[1].w - light[2].w, 1e-9);
    add_pinpoint(surface, light, way, length(offset), clamp(beam, 0.0, 1.0));
}

// A light with a size stands in as two points: one for diffuse light, and one near the mirrored ray for the highlight.
// That is the representative point method of Karis, "Real Shading in Unreal Engine 4" (2013). The choice of points and
// the constants, from here to the end of `add_line`, are those of Jonathan Hogg's Flitter, so that its scenes look the same.
void add_diffuse_point(Surface surface, mat4 light, vec3 offset, float share) {
    float range = length(offset);
    vec3 amount = arriving(surface, light, offset / range, max(range - light[2].w, 0.01 * range), share);
    irradiance += is_seen(amount, FAINT) ? amount : vec3(0.0);
}

void add_specular_point(Surface surface, mat4 light, vec3 offset, float share) {
    float range = length(offset);
    vec3 amount = arriving(surface, light, offset / range, range, share);
    if (is_seen(amount, FAINT * surface.spread)) {
        add_highlight(surface, offset / range, amount);
    }
}

void add_ball(Surface surface, mat4 light) {
    vec3 offset = light[1].xyz - surface.position, ray = reflect(surface.to_eye, surface.normal);
    vec3 to_ray = ray * dot(offset, ray) - offset;
    float radius = light[2].w, share = clamp(1.0 - radius / length(offset), 0.005, 1.0);
    add_diffuse_point(surface, light, offset, share);
    add_specular_point(surface, light, offset + to_ray * min(radius / length(to_ray), 0.99), share);
}

void add_line(Surface surface, mat4 light) {
    vec3 start = light[1].xyz - surface.position;
    float span = length(light[2].xyz), radius = light[2].w;
    vec3 axis = light[2].xyz / span;

    // Diffuse light comes from between the nearest point and the middle of the part that is above the horizon.
    float height = dot(start, surface.normal), rise = dot(axis, surface.normal);
    float horizon = clamp(-height / rise, 0.0, span);
    vec2 lit = height < 0.0 ? vec2(horizon, span) : vec2(0.0, height + rise * span < 0.0 ? horizon : span);
    vec3 offset = start + axis * mix(clamp(-dot(start, axis), lit.x, lit.y), 0.5 * (lit.x + lit.y), 0.25);
    add_diffuse_point(surface, light, offset, max(1.0 - radius / length(offset), 0.0));

    vec3 ray = reflect(surface.to_eye, surface.normal);
    float along = dot(ray, axis);
    offset = start + axis * clamp((dot(start, ray) * along - dot(start, axis)) / (1.0 - along * along), 0.0, span);
    float covered = radius / length(offset);
    vec3 to_ray = ray * dot(offset, ray) - offset;
    add_specular_point(surface, light, offset + to_ray * min(covered, 0.99), max(1.0 - covered, 0.0));
}

float luminance(vec3 colour) {
    return dot(colour, vec3(0.2126, 0.7152, 0.0722));
}

// Emission above a luminance of 1 fades towards the edges, so that a bright model keeps its shape.
vec3 emitted(vec3 emission, float facing) {
    return mix(emission / max(luminance(emission), 1.0), emission, facing);
}

vec3 colour_under(vec3 colour, vec4 texel) {
    return texel.rgb + colour * (1.0 - clamp(texel.a, 0.0, 1.0));
}

float level_under(float level, vec4 texel) {
    return clamp(luminance(texel.rgb), 0.0, 1.0) + level * (1.0 - clamp(texel.a, 0.0, 1.0));
}
