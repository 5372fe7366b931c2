// A hull shader, whose patch function runs after a barrier.
struct Control { float3 position : POSITION; };
struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };

Factors factors(InputPatch<Control, 3> patch) {
    Factors result;
    for (int i = 0; i < 3; ++i) result.edges[i] = 8 * distance(patch[i].position, patch[(i + 1) % 3].position);
    result.inside = max(result.edges[0], max(result.edges[1], result.edges[2]));
    return result;
}

[domain("tri")] [partitioning("fractional_even")] [outputtopology("triangle_cw")]
[outputcontrolpoints(3)] [patchconstantfunc("factors")]
Control main(InputPatch<Control, 3> patch, uint id : SV_OutputControlPointID) {
    return patch[id];
}
