spirv.module @every_op Physical64 OpenCL requires #spirv.vce<v1.0, [Kernel], [SPV_KHR_8bit_storage]> {
  spirv.SpecConstant @size spec_id(3) = 8 : i32
  spirv.SpecConstantComposite @pair (@size, @size) : vector<2xi32>
  spirv.EXT.SpecConstantCompositeReplicate @splat (@size) : vector<4xi32>
  spirv.GlobalVariable @input built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @bound initializer(@size) bind(0, 1) : !spirv.ptr<i32, Uniform>
  spirv.EntryPoint "Kernel" @memory, @input
  spirv.ExecutionMode @memory "LocalSize", 8, 4, 1
  spirv.ARM.GraphEntryPoint @graph, @bound
  spirv.ARM.Graph @graph(%arg0: !spirv.arm.tensor<2x3xi8>) -> (!spirv.arm.tensor<2x3xi8>, !spirv.arm.tensor<2x3xi8>) attributes {entry_point = true} {
    %0 = spirv.ARM.GraphConstant {graph_constant_id = 1 : i32} : !spirv.arm.tensor<2x3xi8>
    spirv.ARM.GraphOutputs %arg0, %0 : !spirv.arm.tensor<2x3xi8>, !spirv.arm.tensor<2x3xi8>
  }
  spirv.func @imported(i32) -> f32 "Pure" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "f", linkage_type = <Import>>}
  spirv.func @arithmetic(%arg0: i32, %arg1: f32, %arg2: vector<2xf32>, %arg3: vector<2xi32>, %arg4: !spirv.matrix<2 x vector<2xf32>>) "None" {
    %0 = spirv.FAdd %arg1, %arg1 : f32
    %1 = spirv.FSub %arg1, %arg1 : f32
    %2 = spirv.FMul %arg1, %arg1 : f32
    %3 = spirv.FDiv %arg1, %arg1 : f32
    %4 = spirv.FMod %arg1, %arg1 : f32
    %5 = spirv.FRem %arg1, %arg1 : f32
    %6 = spirv.IAdd %arg0, %arg0 : i32
    %7 = spirv.ISub %arg0, %arg0 : i32
    %8 = spirv.IMul %arg0, %arg0 : i32
    %9 = spirv.SDiv %arg0, %arg0 : i32
    %10 = spirv.UDiv %arg0, %arg0 : i32
    %11 = spirv.SMod %arg0, %arg0 : i32
    %12 = spirv.SRem %arg0, %arg0 : i32
    %13 = spirv.UMod %arg0, %arg0 : i32
    %14 = spirv.FNegate %arg1 : f32
    %15 = spirv.SNegate %arg0 : i32
    %16 = spirv.IAddCarry %arg0, %arg0 : !spirv.struct<(i32, i32)>
    %17 = spirv.ISubBorrow %arg0, %arg0 : !spirv.struct<(i32, i32)>
    %18 = spirv.SMulExtended %arg0, %arg0 : !spirv.struct<(i32, i32)>
    %19 = spirv.UMulExtended %arg0, %arg0 : !spirv.struct<(i32, i32)>
    %20 = spirv.Dot %arg2, %arg2 : vector<2xf32> -> f32
    %21 = spirv.SDot %arg3, %arg3 : vector<2xi32> -> i64
    %22 = spirv.UDot %arg3, %arg3 : vector<2xi32> -> i64
    %23 = spirv.SUDot %arg0, %arg0, <PackedVectorFormat4x8Bit> : i32 -> i32
    %24 = spirv.SDotAccSat %arg0, %arg0, %arg0, <PackedVectorFormat4x8Bit> : i32 -> i32
    %25 = spirv.UDotAccSat %arg0, %arg0, %arg0, <PackedVectorFormat4x8Bit> : i32 -> i32
    %26 = spirv.SUDotAccSat %arg0, %arg0, %arg0, <PackedVectorFormat4x8Bit> : i32 -> i32
    %27 = spirv.VectorTimesScalar %arg2, %arg1 : (vector<2xf32>, f32) -> vector<2xf32>
    %28 = spirv.MatrixTimesScalar %arg4, %arg1 : !spirv.matrix<2 x vector<2xf32>>, f32
    %29 = spirv.MatrixTimesVector %arg4, %arg2 : !spirv.matrix<2 x vector<2xf32>>, vector<2xf32> -> vector<2xf32>
    %30 = spirv.VectorTimesMatrix %arg2, %arg4 : vector<2xf32>, !spirv.matrix<2 x vector<2xf32>> -> vector<2xf32>
    %31 = spirv.MatrixTimesMatrix %arg4, %arg4 : !spirv.matrix<2 x vector<2xf32>>, !spirv.matrix<2 x vector<2xf32>> -> !spirv.matrix<2 x vector<2xf32>>
    %32 = spirv.Transpose %arg4 : !spirv.matrix<2 x vector<2xf32>> -> !spirv.matrix<2 x vector<2xf32>>
    spirv.Return
  }
  spirv.func @logic(%arg0: i32, %arg1: i16, %arg2: f32, %arg3: i1, %arg4: vector<2xf32>) "None" {
    %0 = spirv.FOrdEqual %arg4, %arg4 : vector<2xf32>
    %1 = spirv.FOrdNotEqual %arg4, %arg4 : vector<2xf32>
    %2 = spirv.FOrdLessThan %arg4, %arg4 : vector<2xf32>
    %3 = spirv.FOrdLessThanEqual %arg4, %arg4 : vector<2xf32>
    %4 = spirv.FOrdGreaterThan %arg4, %arg4 : vector<2xf32>
    %5 = spirv.FOrdGreaterThanEqual %arg4, %arg4 : vector<2xf32>
    %6 = spirv.FUnordEqual %arg4, %arg4 : vector<2xf32>
    %7 = spirv.FUnordNotEqual %arg4, %arg4 : vector<2xf32>
    %8 = spirv.FUnordLessThan %arg4, %arg4 : vector<2xf32>
    %9 = spirv.FUnordLessThanEqual %arg4, %arg4 : vector<2xf32>
    %10 = spirv.FUnordGreaterThan %arg4, %arg4 : vector<2xf32>
    %11 = spirv.FUnordGreaterThanEqual %arg4, %arg4 : vector<2xf32>
    %12 = spirv.Ordered %arg4, %arg4 : vector<2xf32>
    %13 = spirv.Unordered %arg4, %arg4 : vector<2xf32>
    %14 = spirv.IEqual %arg0, %arg0 : i32
    %15 = spirv.INotEqual %arg0, %arg0 : i32
    %16 = spirv.SLessThan %arg0, %arg0 : i32
    %17 = spirv.SLessThanEqual %arg0, %arg0 : i32
    %18 = spirv.SGreaterThan %arg0, %arg0 : i32
    %19 = spirv.SGreaterThanEqual %arg0, %arg0 : i32
    %20 = spirv.ULessThan %arg0, %arg0 : i32
    %21 = spirv.ULessThanEqual %arg0, %arg0 : i32
    %22 = spirv.UGreaterThan %arg0, %arg0 : i32
    %23 = spirv.UGreaterThanEqual %arg0, %arg0 : i32
    %24 = spirv.BitwiseAnd %arg0, %arg0 : i32
    %25 = spirv.BitwiseOr %arg0, %arg0 : i32
    %26 = spirv.BitwiseXor %arg0, %arg0 : i32
    %27 = spirv.LogicalAnd %arg3, %arg3 : i1
    %28 = spirv.LogicalOr %arg3, %arg3 : i1
    %29 = spirv.LogicalEqual %arg3, %arg3 : i1
    %30 = spirv.LogicalNotEqual %arg3, %arg3 : i1
    %31 = spirv.LogicalNot %arg3 : i1
    %32 = spirv.IsFinite %arg2 : f32
    %33 = spirv.IsInf %arg2 : f32
    %34 = spirv.IsNan %arg2 : f32
    %35 = spirv.Select %arg3, %arg2, %arg2 : i1, f32
    spirv.KHR.AssumeTrue %arg3
    %36 = spirv.Not %arg0 : i32
    %37 = spirv.BitReverse %arg0 : i32
    %38 = spirv.BitCount %arg0 : i32
    %39 = spirv.ShiftLeftLogical %arg0, %arg1 : i32, i16
    %40 = spirv.ShiftRightArithmetic %arg0, %arg1 : i32, i16
    %41 = spirv.ShiftRightLogical %arg0, %arg1 : i32, i16
    %42 = spirv.BitFieldInsert %arg0, %arg0, %arg1, %arg0 : i32, i16, i32
    %43 = spirv.BitFieldSExtract %arg0, %arg1, %arg0 : i32, i16, i32
    %44 = spirv.BitFieldUExtract %arg0, %arg1, %arg0 : i32, i16, i32
    spirv.Return
  }
  spirv.func @extended(%arg0: i32, %arg1: f32, %arg2: vector<2xf32>, %arg3: vector<4xf32>, %arg4: !spirv.ptr<i32, Workgroup>) "None" {
    %0 = spirv.GL.Ceil %arg1 : f32
    %1 = spirv.GL.FAbs %arg1 : f32
    %2 = spirv.GL.FSign %arg1 : f32
    %3 = spirv.GL.Floor %arg1 : f32
    %4 = spirv.GL.Fract %arg1 : f32
    %5 = spirv.GL.InverseSqrt %arg1 : f32
    %6 = spirv.GL.Normalize %arg1 : f32
    %7 = spirv.GL.Round %arg1 : f32
    %8 = spirv.GL.RoundEven %arg1 : f32
    %9 = spirv.GL.Sqrt %arg1 : f32
    %10 = spirv.GL.Acos %arg1 : f32
    %11 = spirv.GL.Acosh %arg1 : f32
    %12 = spirv.GL.Asin %arg1 : f32
    %13 = spirv.GL.Asinh %arg1 : f32
    %14 = spirv.GL.Atan %arg1 : f32
    %15 = spirv.GL.Atanh %arg1 : f32
    %16 = spirv.GL.Cos %arg1 : f32
    %17 = spirv.GL.Cosh %arg1 : f32
    %18 = spirv.GL.Exp %arg1 : f32
    %19 = spirv.GL.Exp2 %arg1 : f32
    %20 = spirv.GL.Log %arg1 : f32
    %21 = spirv.GL.Log2 %arg1 : f32
    %22 = spirv.GL.Sin %arg1 : f32
    %23 = spirv.GL.Sinh %arg1 : f32
    %24 = spirv.GL.Tan %arg1 : f32
    %25 = spirv.GL.Tanh %arg1 : f32
    %26 = spirv.CL.acos %arg1 : f32
    %27 = spirv.CL.acosh %arg1 : f32
    %28 = spirv.CL.asin %arg1 : f32
    %29 = spirv.CL.asinh %arg1 : f32
    %30 = spirv.CL.atan %arg1 : f32
    %31 = spirv.CL.atanh %arg1 : f32
    %32 = spirv.CL.ceil %arg1 : f32
    %33 = spirv.CL.cos %arg1 : f32
    %34 = spirv.CL.cosh %arg1 : f32
    %35 = spirv.CL.erf %arg1 : f32
    %36 = spirv.CL.exp %arg1 : f32
    %37 = spirv.CL.fabs %arg1 : f32
    %38 = spirv.CL.floor %arg1 : f32
    %39 = spirv.CL.log %arg1 : f32
    %40 = spirv.CL.rint %arg1 : f32
    %41 = spirv.CL.round %arg1 : f32
    %42 = spirv.CL.rsqrt %arg1 : f32
    %43 = spirv.CL.sin %arg1 : f32
    %44 = spirv.CL.sinh %arg1 : f32
    %45 = spirv.CL.sqrt %arg1 : f32
    %46 = spirv.CL.tan %arg1 : f32
    %47 = spirv.CL.tanh %arg1 : f32
    %48 = spirv.GL.SAbs %arg0 : i32
    %49 = spirv.GL.SSign %arg0 : i32
    %50 = spirv.GL.FindILsb %arg0 : i32
    %51 = spirv.GL.FindSMsb %arg0 : i32
    %52 = spirv.GL.FindUMsb %arg0 : i32
    %53 = spirv.CL.s_abs %arg0 : i32
    %54 = spirv.GL.Cross %arg1, %arg1 : f32
    %55 = spirv.GL.FMax %arg1, %arg1 : f32
    %56 = spirv.GL.FMin %arg1, %arg1 : f32
    %57 = spirv.GL.Reflect %arg1, %arg1 : f32
    %58 = spirv.GL.Pow %arg1, %arg1 : f32
    %59 = spirv.CL.atan2 %arg1, %arg1 : f32
    %60 = spirv.CL.fmax %arg1, %arg1 : f32
    %61 = spirv.CL.fmin %arg1, %arg1 : f32
    %62 = spirv.CL.pow %arg1, %arg1 : f32
    %63 = spirv.GL.SMax %arg0, %arg0 : i32
    %64 = spirv.GL.SMin %arg0, %arg0 : i32
    %65 = spirv.GL.UMax %arg0, %arg0 : i32
    %66 = spirv.GL.UMin %arg0, %arg0 : i32
    %67 = spirv.CL.s_max %arg0, %arg0 : i32
    %68 = spirv.CL.s_min %arg0, %arg0 : i32
    %69 = spirv.CL.u_max %arg0, %arg0 : i32
    %70 = spirv.CL.u_min %arg0, %arg0 : i32
    %71 = spirv.GL.FClamp %arg1, %arg1, %arg1 : f32
    %72 = spirv.GL.Fma %arg1, %arg1, %arg1 : f32
    %73 = spirv.CL.fma %arg1, %arg1, %arg1 : f32
    %74 = spirv.CL.mix %arg1, %arg1, %arg1 : f32
    %75 = spirv.GL.SClamp %arg0, %arg0, %arg0 : i32
    %76 = spirv.GL.UClamp %arg0, %arg0, %arg0 : i32
    %77 = spirv.GL.FMix %arg1 : f32, %arg1 : f32, %arg1 : f32 -> f32
    %78 = spirv.GL.Ldexp %arg1 : f32, %arg0 : i32 -> f32
    %79 = spirv.GL.Length %arg2 : vector<2xf32> -> f32
    %80 = spirv.GL.Distance %arg2, %arg2 : vector<2xf32>, vector<2xf32> -> f32
    %81 = spirv.GL.FrexpStruct %arg1 : f32 -> !spirv.struct<(f32, i32)>
    %82 = spirv.GL.PackHalf2x16 %arg2 : vector<2xf32> -> i32
    %83 = spirv.GL.PackSnorm4x8 %arg3 : vector<4xf32> -> i32
    %84 = spirv.GL.UnpackHalf2x16 %arg0 : i32 -> vector<2xf32>
    %85 = spirv.GL.UnpackSnorm4x8 %arg0 : i32 -> vector<4xf32>
    %86 = spirv.CL.printf %arg4 : !spirv.ptr<i32, Workgroup> -> i32
    %87 = spirv.CL.printf %arg4 %arg0, %arg1 : !spirv.ptr<i32, Workgroup>, i32, f32 -> i32
    spirv.Return
  }
  spirv.func @casts(%arg0: i32, %arg1: i16, %arg2: f32, %arg3: !spirv.ptr<i32, Workgroup>, %arg4: !spirv.ptr<i32, Generic>) "None" {
    %0 = spirv.ConvertFToS %arg2 : f32 to i32
    %1 = spirv.ConvertFToU %arg2 : f32 to i32
    %2 = spirv.Bitcast %arg2 : f32 to i32
    %3 = spirv.ConvertSToF %arg0 : i32 to f32
    %4 = spirv.ConvertUToF %arg0 : i32 to f32
    %5 = spirv.FConvert %arg2 : f32 to bf16
    %6 = spirv.SConvert %arg0 : i32 to i16
    %7 = spirv.UConvert %arg0 : i32 to i16
    %8 = spirv.INTEL.ConvertBF16ToF %arg1 : i16 to f32
    %9 = spirv.INTEL.ConvertFToBF16 %arg2 : f32 to i16
    %10 = spirv.INTEL.RoundFToTF32 %arg2 : f32 to f32
    %11 = spirv.ConvertPtrToU %arg3 : !spirv.ptr<i32, Workgroup> to i64
    %12 = spirv.ConvertUToPtr %arg0 : i32 to !spirv.ptr<i32, Workgroup>
    %13 = spirv.PtrCastToGeneric %arg3 : !spirv.ptr<i32, Workgroup> to !spirv.ptr<i32, Generic>
    %14 = spirv.GenericCastToPtr %arg4 : !spirv.ptr<i32, Generic> to !spirv.ptr<i32, Workgroup>
    %15 = spirv.GenericCastToPtrExplicit %arg4 : !spirv.ptr<i32, Generic> to !spirv.ptr<i32, Workgroup>
    spirv.Return
  }
  spirv.func @atomics(%arg0: i32, %arg1: f32, %arg2: !spirv.ptr<i32, Workgroup>, %arg3: !spirv.ptr<f32, Workgroup>) "None" {
    %0 = spirv.AtomicAnd <Device> <None> %arg2, %arg0 : !spirv.ptr<i32, Workgroup>
    %1 = spirv.AtomicOr <Device> <None> %arg2, %arg0 : !spirv.ptr<i32, Workgroup>
    %2 = spirv.AtomicXor <Device> <None> %arg2, %arg0 : !spirv.ptr<i32, Workgroup>
    %3 = spirv.AtomicIAdd <Device> <None> %arg2, %arg0 : !spirv.ptr<i32, Workgroup>
    %4 = spirv.AtomicISub <Device> <None> %arg2, %arg0 : !spirv.ptr<i32, Workgroup>
    %5 = spirv.AtomicSMax <Device> <None> %arg2, %arg0 : !spirv.ptr<i32, Workgroup>
    %6 = spirv.AtomicSMin <Device> <None> %arg2, %arg0 : !spirv.ptr<i32, Workgroup>
    %7 = spirv.AtomicUMax <Device> <None> %arg2, %arg0 : !spirv.ptr<i32, Workgroup>
    %8 = spirv.AtomicUMin <Device> <None> %arg2, %arg0 : !spirv.ptr<i32, Workgroup>
    %9 = spirv.AtomicExchange <Device> <None> %arg2, %arg0 : !spirv.ptr<i32, Workgroup>
    %10 = spirv.EXT.AtomicFAdd <Device> <Acquire|WorkgroupMemory> %arg3, %arg1 : !spirv.ptr<f32, Workgroup>
    %11 = spirv.AtomicIIncrement <Device> <None> %arg2 : !spirv.ptr<i32, Workgroup>
    %12 = spirv.AtomicIDecrement <Device> <None> %arg2 : !spirv.ptr<i32, Workgroup>
    %13 = spirv.AtomicCompareExchange <Device> <Release> <None> %arg2, %arg0, %arg0 : !spirv.ptr<i32, Workgroup>
    %14 = spirv.AtomicCompareExchangeWeak <Device> <Release> <None> %arg2, %arg0, %arg0 : !spirv.ptr<i32, Workgroup>
    spirv.MemoryBarrier <Device>, <Acquire>
    spirv.ControlBarrier <Workgroup>, <Device>, <None>
    spirv.INTEL.ControlBarrierArrive <Workgroup> <Device> <None>
    spirv.INTEL.ControlBarrierWait <Workgroup> <Device> <None>
    spirv.Return
  }
  spirv.func @groups(%arg0: i32, %arg1: f32, %arg2: i1, %arg3: vector<4xi32>, %arg4: !spirv.ptr<i32, Workgroup>) "None" {
    %cst4_i32 = spirv.Constant 4 : i32
    %0 = spirv.GroupFAdd <Subgroup> <Reduce> %arg1 : f32
    %1 = spirv.GroupFMax <Subgroup> <Reduce> %arg1 : f32
    %2 = spirv.GroupFMin <Subgroup> <Reduce> %arg1 : f32
    %3 = spirv.KHR.GroupFMul <Subgroup> <Reduce> %arg1 : f32
    %4 = spirv.GroupIAdd <Subgroup> <InclusiveScan> %arg0 : i32
    %5 = spirv.KHR.GroupIMul <Subgroup> <InclusiveScan> %arg0 : i32
    %6 = spirv.GroupSMax <Subgroup> <InclusiveScan> %arg0 : i32
    %7 = spirv.GroupSMin <Subgroup> <InclusiveScan> %arg0 : i32
    %8 = spirv.GroupUMax <Subgroup> <InclusiveScan> %arg0 : i32
    %9 = spirv.GroupUMin <Subgroup> <InclusiveScan> %arg0 : i32
    %10 = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %arg0 : i32 -> i32
    %11 = spirv.GroupNonUniformIMul <Subgroup> <Reduce> %arg0 : i32 -> i32
    %12 = spirv.GroupNonUniformSMax <Subgroup> <Reduce> %arg0 : i32 -> i32
    %13 = spirv.GroupNonUniformSMin <Subgroup> <Reduce> %arg0 : i32 -> i32
    %14 = spirv.GroupNonUniformUMax <Subgroup> <Reduce> %arg0 : i32 -> i32
    %15 = spirv.GroupNonUniformUMin <Subgroup> <Reduce> %arg0 : i32 -> i32
    %16 = spirv.GroupNonUniformBitwiseAnd <Subgroup> <Reduce> %arg0 : i32 -> i32
    %17 = spirv.GroupNonUniformBitwiseOr <Subgroup> <Reduce> %arg0 : i32 -> i32
    %18 = spirv.GroupNonUniformBitwiseXor <Subgroup> <Reduce> %arg0 : i32 -> i32
    %19 = spirv.GroupNonUniformFAdd <Subgroup> <ClusteredReduce> %arg1 cluster_size(%cst4_i32) : f32, i32 -> f32
    %20 = spirv.GroupNonUniformFMul <Subgroup> <ClusteredReduce> %arg1 cluster_size(%cst4_i32) : f32, i32 -> f32
    %21 = spirv.GroupNonUniformFMax <Subgroup> <ClusteredReduce> %arg1 cluster_size(%cst4_i32) : f32, i32 -> f32
    %22 = spirv.GroupNonUniformFMin <Subgroup> <ClusteredReduce> %arg1 cluster_size(%cst4_i32) : f32, i32 -> f32
    %23 = spirv.GroupNonUniformLogicalAnd <Subgroup> <Reduce> %arg2 : i1 -> i1
    %24 = spirv.GroupNonUniformLogicalOr <Subgroup> <Reduce> %arg2 : i1 -> i1
    %25 = spirv.GroupNonUniformLogicalXor <Subgroup> <Reduce> %arg2 : i1 -> i1
    %26 = spirv.GroupBroadcast <Subgroup> %arg1, %cst4_i32 : f32, i32
    %27 = spirv.GroupNonUniformBroadcast <Subgroup> %arg1, %cst4_i32 : f32, i32
    %28 = spirv.GroupNonUniformShuffle <Subgroup> %arg1, %cst4_i32 : f32, i32
    %29 = spirv.GroupNonUniformShuffleXor <Subgroup> %arg1, %cst4_i32 : f32, i32
    %30 = spirv.GroupNonUniformShuffleUp <Subgroup> %arg1, %cst4_i32 : f32, i32
    %31 = spirv.GroupNonUniformShuffleDown <Subgroup> %arg1, %cst4_i32 : f32, i32
    %32 = spirv.GroupNonUniformQuadSwap <Subgroup> %arg1 %cst4_i32 : f32, i32
    %33 = spirv.GroupNonUniformRotateKHR <Subgroup> %arg1, %arg0 : f32, i32 -> f32
    %34 = spirv.GroupNonUniformRotateKHR <Subgroup> %arg1, %arg0, cluster_size(%cst4_i32) : f32, i32, i32 -> f32
    %35 = spirv.GroupNonUniformElect <Subgroup> : i1
    %36 = spirv.GroupNonUniformAll <Subgroup> %arg2 : i1
    %37 = spirv.GroupNonUniformAny <Subgroup> %arg2 : i1
    %38 = spirv.GroupNonUniformBallot <Subgroup> %arg2 : vector<4xi32>
    %39 = spirv.GroupNonUniformAllEqual <Subgroup> %arg1 : f32, i1
    %40 = spirv.GroupNonUniformBallotFindLSB <Subgroup> %arg3 : vector<4xi32>, i32
    %41 = spirv.GroupNonUniformBallotFindMSB <Subgroup> %arg3 : vector<4xi32>, i32
    %42 = spirv.GroupNonUniformBallotBitCount <Subgroup> <Reduce> %arg3 : vector<4xi32> -> i32
    %43 = spirv.KHR.SubgroupBallot %arg2 : vector<4xi32>
    %44 = spirv.INTEL.SubgroupBlockRead %arg4 : !spirv.ptr<i32, Workgroup> -> vector<4xi32>
    spirv.INTEL.SubgroupBlockWrite %arg4, %arg3 : vector<4xi32>
    spirv.EmitVertex
    spirv.EndPrimitive
    spirv.EXT.SetMeshOutputs %arg0, %arg0 : i32, i32
    spirv.Return
  }
  spirv.func @images(%arg0: i32, %arg1: f32, %arg2: vector<2xf32>, %arg3: vector<2xi32>, %arg4: vector<4xf32>, %arg5: !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>, %arg6: !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Unknown>, %arg7: !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>) "None" {
    %0 = spirv.Image %arg7 : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>
    %1 = spirv.ImageQuerySize %arg6 : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Unknown> -> vector<2xi32>
    %2 = spirv.ImageSampleImplicitLod %arg7, %arg2  : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32> -> vector<4xf32>
    %3 = spirv.ImageSampleImplicitLod %arg7, %arg2 ["Bias"], %arg1 : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>, f32 -> vector<4xf32>
    %4 = spirv.ImageSampleExplicitLod %arg7, %arg2 ["Grad"], %arg2, %arg2 : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>, vector<2xf32>, vector<2xf32> -> vector<4xf32>
    %5 = spirv.ImageSampleExplicitLod %arg7, %arg2 ["Lod"], %arg1 : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>, f32 -> vector<4xf32>
    %6 = spirv.ImageFetch %arg5, %arg3  : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>, vector<2xi32> -> vector<4xf32>
    %7 = spirv.ImageRead %arg6, %arg3  : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Unknown>, vector<2xi32> -> vector<4xf32>
    spirv.ImageWrite %arg6, %arg3, %arg4  : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Unknown>, vector<2xi32>, vector<4xf32>
    %8 = spirv.ImageDrefGather %arg7, %arg2, %arg1  : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>, f32 -> vector<4xf32>
    %9 = spirv.ImageSampleProjDrefImplicitLod %arg7, %arg4, %arg1  : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<4xf32>, f32 -> f32
    spirv.Return
  }
  spirv.func @cooperative(%arg0: i32, %arg1: !spirv.ptr<i32, Workgroup>, %arg2: !spirv.coopmatrix<8x8xi32, Subgroup, MatrixA>, %arg3: !spirv.coopmatrix<8x8xi32, Subgroup, MatrixB>, %arg4: !spirv.coopmatrix<8x8xi32, Subgroup, MatrixAcc>) "None" {
    %0 = spirv.KHR.CooperativeMatrixLength : !spirv.coopmatrix<8x8xi32, Subgroup, MatrixA>
    %1 = spirv.KHR.CooperativeMatrixLoad %arg1, %arg0, <RowMajor>, <Aligned>, 16 : !spirv.ptr<i32, Workgroup>, i32 -> !spirv.coopmatrix<8x8xi32, Subgroup, MatrixA>
    spirv.KHR.CooperativeMatrixStore %arg1, %arg2, %arg0, <ColumnMajor> : !spirv.ptr<i32, Workgroup>, !spirv.coopmatrix<8x8xi32, Subgroup, MatrixA>, i32
    %2 = spirv.KHR.CooperativeMatrixMulAdd %arg2, %arg3, %arg4, <ASigned|AccSat> : !spirv.coopmatrix<8x8xi32, Subgroup, MatrixA>, !spirv.coopmatrix<8x8xi32, Subgroup, MatrixB> -> !spirv.coopmatrix<8x8xi32, Subgroup, MatrixAcc>
    %cst = spirv.Constant dense<1> : !spirv.coopmatrix<8x8xi32, Subgroup, MatrixA>
    spirv.Return
  }
  spirv.func @composites(%arg0: i32, %arg1: f32, %arg2: vector<2xf32>, %arg3: !spirv.matrix<2 x vector<2xf32>>) "None" {
    %0 = spirv.CompositeConstruct %arg2, %arg1, %arg1 : (vector<2xf32>, f32, f32) -> vector<4xf32>
    %1 = spirv.CompositeExtract %arg3[1 : i32, 0 : i32] : !spirv.matrix<2 x vector<2xf32>>
    %2 = spirv.CompositeInsert %arg1, %arg2[1 : i32] : f32 into vector<2xf32>
    %3 = spirv.VectorExtractDynamic %arg2[%arg0] : vector<2xf32>, i32
    %4 = spirv.VectorInsertDynamic %arg1, %arg2[%arg0] : vector<2xf32>, i32
    %5 = spirv.VectorShuffle [3 : i32, -1 : i32] %arg2, %arg2 : vector<2xf32>, vector<2xf32> -> vector<2xf32>
    %6 = spirv.Undef : f32
    %true = spirv.Constant true
    %cst-1_si8 = spirv.Constant -1 : si8
    %cst_vec_2xf32 = spirv.Constant dense<5.000000e-01> : vector<2xf32>
    %cst = spirv.Constant dense<[1, 2]> : tensor<2xi32> : !spirv.array<2 x i32>
    %cst_0 = spirv.Constant [dense<5.000000e-01> : vector<2xf32>] : !spirv.array<1 x vector<2xf32>>
    %7 = spirv.EXT.ConstantCompositeReplicate [1 : i32] : vector<4xi32>
    %8 = spirv.mlir.referenceof @size : i32
    %9 = spirv.SpecConstantOperation wraps "spirv.IAdd"(%8, %8) : (i32, i32) -> i32
    spirv.Return
  }
  spirv.func @memory(%arg0: i32, %arg1: !spirv.ptr<i32, Workgroup>, %arg2: !spirv.ptr<!spirv.struct<(f32, !spirv.array<4 x i32>)>, Workgroup>) "None" {
    %cst1_i32 = spirv.Constant 1 : i32
    %0 = spirv.Variable init(%cst1_i32) : !spirv.ptr<i32, Function>
    %input_addr = spirv.mlir.addressof @input : !spirv.ptr<i32, Input>
    %1 = spirv.Load "Function" %0 ["Volatile|Aligned", 4] : i32
    spirv.Store "Function" %0, %arg0 : i32
    spirv.CopyMemory  "Function" %0,  "Workgroup" %arg1 ["Volatile"],  ["Aligned", 4] : i32
    %2 = spirv.AccessChain %arg2[%cst1_i32, %arg0] : !spirv.ptr<!spirv.struct<(f32, !spirv.array<4 x i32>)>, Workgroup>, i32, i32 -> !spirv.ptr<i32, Workgroup>
    %3 = spirv.PtrAccessChain %arg1[%arg0] : !spirv.ptr<i32, Workgroup>, i32 -> !spirv.ptr<i32, Workgroup>
    %4 = spirv.InBoundsPtrAccessChain %arg2[%arg0 %cst1_i32, %arg0] : !spirv.ptr<!spirv.struct<(f32, !spirv.array<4 x i32>)>, Workgroup>, i32, i32, i32 -> !spirv.ptr<i32, Workgroup>
    %5 = spirv.FunctionCall @imported(%arg0) : (i32) -> f32
    spirv.Return
  }
  spirv.func @control(%arg0: i32, %arg1: i1) -> i32 "DontInline" {
    %0 = spirv.mlir.selection control(Flatten) -> i32 {
      spirv.Switch %arg0 : i32, [
        default: ^bb4(%arg0 : i32),
        1: ^bb1,
        2: ^bb2,
        3: ^bb3
      ]
    ^bb1:  // pred: ^bb0
      spirv.Kill
    ^bb2:  // pred: ^bb0
      spirv.Unreachable
    ^bb3:  // pred: ^bb0
      spirv.EXT.EmitMeshTasks %arg0, %arg0, %arg0 : i32, i32, i32
    ^bb4(%1: i32):  // pred: ^bb0
      spirv.mlir.merge %1 : i32
    }
    spirv.mlir.loop control(Unroll) {
      spirv.Branch ^bb1(%0 : i32)
    ^bb1(%1: i32):  // 2 preds: ^bb0, ^bb2
      spirv.BranchConditional %arg1 [9, 1], ^bb2, ^bb3
    ^bb2:  // pred: ^bb1
      spirv.Branch ^bb1(%1 : i32)
    ^bb3:  // pred: ^bb1
      spirv.mlir.merge
    }
    spirv.ReturnValue %0 : i32
  }
}
