// A domain shader that rounds a triangle onto a sphere.
struct Control { float3 position : POSITION; };
struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };
cbuffer Camera { float4x4 viewProjection; };

[domain("tri")]
float4 main(Factors factors, float3 at : SV_DomainLocation, const OutputPatch<Control, 3> patch) : SV_Position {
    float3 position = patch[0].position * at.x + patch[1].position * at.y + patch[2].position * at.z;
    return mul(viewProjection, float4(lerp(position, normalize(position), saturate(factors.inside)), 1));
}
