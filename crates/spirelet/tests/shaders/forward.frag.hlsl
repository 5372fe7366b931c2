// Tiled lighting with separate samplers, comparison sampling and several targets.
struct Light { float3 position; float range; float3 color; int shadow; };
struct Targets { float4 color : SV_Target0; float2 motion : SV_Target1; float depth : SV_DepthGreaterEqual; };
Texture2D<float4> albedo : register(t0);
Texture2DArray<float> shadows : register(t1);
TextureCube<float3> sky : register(t2);
StructuredBuffer<Light> lights : register(t3);
ByteAddressBuffer tiles : register(t4);
SamplerState linearSampler : register(s5);
SamplerComparisonState shadowSampler : register(s6);
[[vk::constant_id(0)]] const uint TILE = 16;
static float exposure = 1.25;

float visibility(Light light, float3 at) {
    if (light.shadow < 0) return 1;
    float sum = 0;
    [unroll] for (int i = -1; i <= 1; ++i)
        sum += shadows.SampleCmpLevelZero(shadowSampler, float3(at.xy + i * 0.001, light.shadow), at.z);
    return sum / 3;
}

Targets main(float4 position : SV_Position, float3 normal : NORMAL, float2 uv : TEXCOORD0, bool front : SV_IsFrontFace) {
    float4 base = albedo.Sample(linearSampler, uv);
    clip(base.a - 0.1);
    uint width, height;
    albedo.GetDimensions(width, height);
    uint2 range = tiles.Load2(8 * (uint(position.x) / TILE + width * (uint(position.y) / TILE)));
    float3 sum = sky.SampleLevel(linearSampler, front ? normal : -normal, 4);
    [loop] for (uint i = range.x; i < range.y; ++i) {
        Light light = lights[i];
        float away = distance(light.position, position.xyz);
        if (away > light.range) continue;
        sum += light.color * saturate(1 - away / light.range) * visibility(light, position.xyz);
        if (all(sum > 4)) break;
    }
    Targets targets = { float4(base.rgb * sum * exposure, base.a), ddx(uv), position.z };
    return targets;
}
