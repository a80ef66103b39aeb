// Two bars of drums and bass at 120 beats a minute, from which beat.ogg is made:
//
//     fragloom render beat.glsl --duration 4 -o beat.wav && ffmpeg -i beat.wav -ac 1 -q:a 0 beat.ogg

float hiss(int number) {
    uint bits = uint(number) * 747796405u;
    bits = (bits ^ (bits >> 15)) * 2246822519u;
    return float((bits ^ (bits >> 13)) >> 8) / 8388608.0 - 1.0;
}

vec2 mainSound(int number, float time) {
    float sinceBeat = mod(time, 0.5), sinceOffbeat = mod(time + 0.25, 0.5), sinceSnare = mod(time + 0.5, 1.0);
    float kick = sin(6.2832 * (50.0 * sinceBeat + 2.5 * (1.0 - exp(-40.0 * sinceBeat)))) * exp(-14.0 * sinceBeat);
    float hat = (hiss(number) - hiss(number - 1)) * exp(-60.0 * sinceOffbeat);
    float snare = (hiss(number / 6) + sin(1200.0 * sinceSnare)) * exp(-22.0 * sinceSnare);
    float pitch = time < 3.0 ? 220.0 : 262.0;
    float stab = sin(6.2832 * pitch * sinceOffbeat + 2.0 * sin(12.5664 * pitch * sinceOffbeat)) * exp(-16.0 * sinceOffbeat);
    return vec2(0.6 * kick + 0.08 * hat + 0.14 * snare + 0.15 * stab);
}

void mainImage(out vec4 colour, vec2 position) {
    colour = vec4(vec3(exp(-14.0 * mod(iTime, 0.5))), 1.0);
}
