// Blinn-Phong lighting of a bumpy surface. It has the steps of the usual float code, but in fixed point, where 256 is
// one: every device then gives the same bits, in whatever order it takes the lights.

int dot_of(ivec3 a, ivec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
uint cosine(ivec3 a, ivec3 b) { return clamp(dot_of(a, b) >> 8, 0, 256); }

ivec3 normalised(ivec3 v) {
    uint square = floatBitsToUint(float(dot_of(v, v) + 1));
    return v * int(uintBitsToFloat(GML_INVERSE_ROOT - (square >> 1))) >> 12;
}

struct Surface { vec3 position; ivec3 normal, to_eye; };

Surface surface_at(vec3 position) {
    ivec3 whole = ivec3(position);
    return Surface(position, normalised(ivec3((whole.xy & 63) - ivec2(32, 96), -64)), normalised(-whole >> 3));
}

// Above a light's radius lies its intensity.
uint light_from(uvec4 light, Surface surface) {
    vec3 offset = centre_of(light) - surface.position;
    float falloff = radius_of(light) * radius_of(light) - dot(offset, offset);
    if (falloff <= 0) return 0;
    ivec3 to_light = normalised(ivec3(offset));
    uint highlight = cosine(surface.normal, normalised(to_light + surface.to_eye));
    for (uint i = 0; i < GML_SQUARINGS; i++) highlight = highlight * highlight >> 8;
    return (uint(falloff) * (GML_AMBIENT + cosine(surface.normal, to_light) + highlight) >> 12) * (light.w >> 16);
}
