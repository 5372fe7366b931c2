// Particles in append and consume buffers, with wave operations and a shared histogram.
struct Particle { float3 position; float life; float3 velocity; uint kind; };
ConsumeStructuredBuffer<Particle> alive : register(u0);
AppendStructuredBuffer<Particle> survivors : register(u1);
globallycoherent RWByteAddressBuffer counts : register(u2);
RWTexture2D<uint> density : register(u3);
RWBuffer<float4> trails : register(u4);
cbuffer Step : register(b5) { float dt; float3 gravity; };
groupshared uint histogram[4];

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    if (lane < 4) histogram[lane] = 0;
    GroupMemoryBarrierWithGroupSync();
    Particle p = alive.Consume();
    switch (p.kind) {
    case 0: p.velocity += gravity * dt; break;
    case 1: if (p.life < 0.5) break; p.velocity *= 0.98; break;
    default: p.life = 0; break;
    }
    p.position += p.velocity * dt;
    p.life -= dt * WaveActiveMax(length(p.velocity));
    if (p.life > 0) {
        survivors.Append(p);
        InterlockedAdd(histogram[p.kind & 3], 1);
        InterlockedMax(density[uint2(p.position.xz)], WavePrefixSum(asuint(p.life) >> 24));
        trails[id.x] = float4(p.position, f16tof32(p.kind));
    }
    AllMemoryBarrierWithGroupSync();
    uint before;
    if (lane < 4) counts.InterlockedAdd(4 * lane, histogram[lane], before);
}
