spirv.module Logical Vulkan requires #spirv.vce<v1.6, [Shader, Int8, TensorsARM, GraphARM, VulkanMemoryModel], [SPV_ARM_tensors, SPV_ARM_graph]> {
  spirv.GlobalVariable @v0 bind(0, 0) : !spirv.ptr<!spirv.arm.tensor<2x3xf32>, UniformConstant>
  spirv.GlobalVariable @v1 bind(0, 1) : !spirv.ptr<!spirv.arm.tensor<2x3xi32>, UniformConstant>
  spirv.GlobalVariable @v2 bind(0, 2) : !spirv.ptr<!spirv.arm.tensor<2x3xi1>, UniformConstant>
  spirv.GlobalVariable @v3 bind(0, 3) : !spirv.ptr<!spirv.arm.tensor<1xi8>, UniformConstant>
  spirv.GlobalVariable @v4 bind(0, 4) : !spirv.ptr<!spirv.arm.tensor<1xf32>, UniformConstant>
  spirv.GlobalVariable @v5 bind(0, 5) : !spirv.ptr<!spirv.arm.tensor<4xi32>, UniformConstant>
  spirv.GlobalVariable @v6 bind(0, 6) : !spirv.ptr<!spirv.arm.tensor<2xi32>, UniformConstant>
  spirv.GlobalVariable @v7 bind(0, 7) : !spirv.ptr<!spirv.arm.tensor<2x3xi8>, UniformConstant>
  spirv.GlobalVariable @v8 bind(0, 8) : !spirv.ptr<!spirv.arm.tensor<256xi8>, UniformConstant>
  spirv.GlobalVariable @v9 bind(0, 9) : !spirv.ptr<!spirv.arm.tensor<1x2x2xf32>, UniformConstant>
  spirv.GlobalVariable @v10 bind(0, 10) : !spirv.ptr<!spirv.arm.tensor<1x2xi32>, UniformConstant>
  spirv.GlobalVariable @v11 bind(0, 11) : !spirv.ptr<!spirv.arm.tensor<1x4x4x2xf32>, UniformConstant>
  spirv.GlobalVariable @v12 bind(0, 12) : !spirv.ptr<!spirv.arm.tensor<2x1x1x2xf32>, UniformConstant>
  spirv.GlobalVariable @v13 bind(0, 13) : !spirv.ptr<!spirv.arm.tensor<2xf32>, UniformConstant>
  spirv.GlobalVariable @v14 bind(0, 14) : !spirv.ptr<!spirv.arm.tensor<1x1x2x1xf32>, UniformConstant>
  spirv.GlobalVariable @v15 bind(0, 15) : !spirv.ptr<!spirv.arm.tensor<1x2x2x2x2xf32>, UniformConstant>
  spirv.GlobalVariable @v16 bind(0, 16) : !spirv.ptr<!spirv.arm.tensor<2x1x1x1x2xf32>, UniformConstant>
  spirv.GlobalVariable @v17 bind(0, 17) : !spirv.ptr<!spirv.arm.tensor<2x2x1x2xf32>, UniformConstant>
  spirv.GlobalVariable @v18 bind(0, 18) : !spirv.ptr<!spirv.arm.tensor<1xi32>, UniformConstant>
  spirv.GlobalVariable @v19 bind(0, 19) : !spirv.ptr<!spirv.arm.tensor<2x3xf32>, UniformConstant>
  spirv.ARM.GraphEntryPoint @all, @v0, @v1, @v2, @v3, @v4, @v5, @v6, @v7, @v8, @v9, @v10, @v11, @v12, @v13, @v14, @v15, @v16, @v17, @v18, @v19
  spirv.ARM.Graph @all(%arg0: !spirv.arm.tensor<2x3xf32>, %arg1: !spirv.arm.tensor<2x3xi32>, %arg2: !spirv.arm.tensor<2x3xi1>, %arg3: !spirv.arm.tensor<1xi8>, %arg4: !spirv.arm.tensor<1xf32>, %arg5: !spirv.arm.tensor<4xi32>, %arg6: !spirv.arm.tensor<2xi32>, %arg7: !spirv.arm.tensor<2x3xi8>, %arg8: !spirv.arm.tensor<256xi8>, %arg9: !spirv.arm.tensor<1x2x2xf32>, %arg10: !spirv.arm.tensor<1x2xi32>, %arg11: !spirv.arm.tensor<1x4x4x2xf32>, %arg12: !spirv.arm.tensor<2x1x1x2xf32>, %arg13: !spirv.arm.tensor<2xf32>, %arg14: !spirv.arm.tensor<1x1x2x1xf32>, %arg15: !spirv.arm.tensor<1x2x2x2x2xf32>, %arg16: !spirv.arm.tensor<2x1x1x1x2xf32>, %arg17: !spirv.arm.tensor<2x2x1x2xf32>, %arg18: !spirv.arm.tensor<1xi32>) -> !spirv.arm.tensor<2x3xf32> attributes {entry_point = true} {
    %0 = spirv.Tosa.Abs %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    %1 = spirv.Tosa.Ceil %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    %2 = spirv.Tosa.Cos %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    %3 = spirv.Tosa.Erf %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    %4 = spirv.Tosa.Exp %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    %5 = spirv.Tosa.Floor %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    %6 = spirv.Tosa.Log %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    %7 = spirv.Tosa.Reciprocal %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    %8 = spirv.Tosa.Rsqrt %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    %9 = spirv.Tosa.Sigmoid %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    %10 = spirv.Tosa.Sin %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    %11 = spirv.Tosa.Tanh %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    %12 = spirv.Tosa.BitwiseNot %arg1 : !spirv.arm.tensor<2x3xi32> -> !spirv.arm.tensor<2x3xi32>
    %13 = spirv.Tosa.Clz %arg1 : !spirv.arm.tensor<2x3xi32> -> !spirv.arm.tensor<2x3xi32>
    %14 = spirv.Tosa.Add %arg0, %arg0 : !spirv.arm.tensor<2x3xf32>, !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    %15 = spirv.Tosa.Pow %arg0, %arg0 : !spirv.arm.tensor<2x3xf32>, !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    %16 = spirv.Tosa.Sub %arg0, %arg0 : !spirv.arm.tensor<2x3xf32>, !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    %17 = spirv.Tosa.BitwiseAnd %arg1, %arg1 : !spirv.arm.tensor<2x3xi32>, !spirv.arm.tensor<2x3xi32> -> !spirv.arm.tensor<2x3xi32>
    %18 = spirv.Tosa.BitwiseOr %arg1, %arg1 : !spirv.arm.tensor<2x3xi32>, !spirv.arm.tensor<2x3xi32> -> !spirv.arm.tensor<2x3xi32>
    %19 = spirv.Tosa.BitwiseXor %arg1, %arg1 : !spirv.arm.tensor<2x3xi32>, !spirv.arm.tensor<2x3xi32> -> !spirv.arm.tensor<2x3xi32>
    %20 = spirv.Tosa.IntDiv %arg1, %arg1 : !spirv.arm.tensor<2x3xi32>, !spirv.arm.tensor<2x3xi32> -> !spirv.arm.tensor<2x3xi32>
    %21 = spirv.Tosa.LogicalLeftShift %arg1, %arg1 : !spirv.arm.tensor<2x3xi32>, !spirv.arm.tensor<2x3xi32> -> !spirv.arm.tensor<2x3xi32>
    %22 = spirv.Tosa.LogicalRightShift %arg1, %arg1 : !spirv.arm.tensor<2x3xi32>, !spirv.arm.tensor<2x3xi32> -> !spirv.arm.tensor<2x3xi32>
    %23 = spirv.Tosa.LogicalAnd %arg2, %arg2 : !spirv.arm.tensor<2x3xi1>, !spirv.arm.tensor<2x3xi1> -> !spirv.arm.tensor<2x3xi1>
    %24 = spirv.Tosa.LogicalOr %arg2, %arg2 : !spirv.arm.tensor<2x3xi1>, !spirv.arm.tensor<2x3xi1> -> !spirv.arm.tensor<2x3xi1>
    %25 = spirv.Tosa.LogicalXor %arg2, %arg2 : !spirv.arm.tensor<2x3xi1>, !spirv.arm.tensor<2x3xi1> -> !spirv.arm.tensor<2x3xi1>
    %26 = spirv.Tosa.Equal %arg0, %arg0 : !spirv.arm.tensor<2x3xf32>, !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xi1>
    %27 = spirv.Tosa.Greater %arg0, %arg0 : !spirv.arm.tensor<2x3xf32>, !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xi1>
    %28 = spirv.Tosa.GreaterEqual %arg0, %arg0 : !spirv.arm.tensor<2x3xf32>, !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xi1>
    %29 = spirv.Tosa.LogicalNot %arg2 : !spirv.arm.tensor<2x3xi1> -> !spirv.arm.tensor<2x3xi1>
    %30 = spirv.Tosa.Cast %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xi32>
    %31 = spirv.Tosa.Select %arg2, %arg0, %arg0 : !spirv.arm.tensor<2x3xi1>, !spirv.arm.tensor<2x3xf32>, !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    %32 = spirv.Tosa.Mul %arg0, %arg0, %arg3 : !spirv.arm.tensor<2x3xf32>, !spirv.arm.tensor<2x3xf32>, !spirv.arm.tensor<1xi8> -> !spirv.arm.tensor<2x3xf32>
    %33 = spirv.Tosa.Negate %arg0, %arg4, %arg4 : !spirv.arm.tensor<2x3xf32>, !spirv.arm.tensor<1xf32>, !spirv.arm.tensor<1xf32> -> !spirv.arm.tensor<2x3xf32>
    %34 = spirv.Tosa.Maximum nan_mode = <Ignore>, %arg0, %arg0 : !spirv.arm.tensor<2x3xf32>, !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    %35 = spirv.Tosa.Minimum nan_mode = <Ignore>, %arg0, %arg0 : !spirv.arm.tensor<2x3xf32>, !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    %36 = spirv.Tosa.ArithmeticRightShift round = true, %arg1, %arg1 : !spirv.arm.tensor<2x3xi32>, !spirv.arm.tensor<2x3xi32> -> !spirv.arm.tensor<2x3xi32>
    %37 = spirv.Tosa.Clamp min_val = -1.000000e+00 : f32, max_val = 6.000000e+00 : f32, nan_mode = <Ignore>, %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    %38 = spirv.Tosa.ArgMax axis = 1, nan_mode = <Ignore>, %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2xi32>
    %39 = spirv.Tosa.ReduceMax axis = 1, nan_mode = <Ignore>, %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x1xf32>
    %40 = spirv.Tosa.ReduceMin axis = 1, nan_mode = <Ignore>, %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x1xf32>
    %41 = spirv.Tosa.ReduceSum axis = 1, %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x1xf32>
    %42 = spirv.Tosa.ReduceProduct axis = 1, %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x1xf32>
    %43 = spirv.Tosa.ReduceAll axis = 1, %arg2 : !spirv.arm.tensor<2x3xi1> -> !spirv.arm.tensor<2x1xi1>
    %44 = spirv.Tosa.ReduceAny axis = 1, %arg2 : !spirv.arm.tensor<2x3xi1> -> !spirv.arm.tensor<2x1xi1>
    %45 = spirv.Tosa.Concat axis = 0, %arg0, %arg0, %arg0 : !spirv.arm.tensor<2x3xf32>, !spirv.arm.tensor<2x3xf32>, !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<6x3xf32>
    %46 = spirv.Tosa.Reverse axis = 0, %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    %47 = spirv.Tosa.Transpose perms = [1, 0], %arg0 : !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<3x2xf32>
    %48 = spirv.Tosa.Pad %arg0, %arg5, %arg4 : !spirv.arm.tensor<2x3xf32>, !spirv.arm.tensor<4xi32>, !spirv.arm.tensor<1xf32> -> !spirv.arm.tensor<4x5xf32>
    %49 = spirv.Tosa.Reshape %arg0, %arg6 : !spirv.arm.tensor<2x3xf32>, !spirv.arm.tensor<2xi32> -> !spirv.arm.tensor<3x2xf32>
    %50 = spirv.Tosa.Slice %arg0, %arg6, %arg6 : !spirv.arm.tensor<2x3xf32>, !spirv.arm.tensor<2xi32>, !spirv.arm.tensor<2xi32> -> !spirv.arm.tensor<2x1xf32>
    %51 = spirv.Tosa.Tile %arg0, %arg6 : !spirv.arm.tensor<2x3xf32>, !spirv.arm.tensor<2xi32> -> !spirv.arm.tensor<4x3xf32>
    %52 = spirv.Tosa.Table %arg7, %arg8 : !spirv.arm.tensor<2x3xi8>, !spirv.arm.tensor<256xi8> -> !spirv.arm.tensor<2x3xi8>
    %53 = spirv.Tosa.MatMul %arg9, %arg9, %arg4, %arg4 : !spirv.arm.tensor<1x2x2xf32>, !spirv.arm.tensor<1x2x2xf32>, !spirv.arm.tensor<1xf32>, !spirv.arm.tensor<1xf32> -> !spirv.arm.tensor<1x2x2xf32>
    %54 = spirv.Tosa.Gather %arg9, %arg10 : !spirv.arm.tensor<1x2x2xf32>, !spirv.arm.tensor<1x2xi32> -> !spirv.arm.tensor<1x2x2xf32>
    %55 = spirv.Tosa.Scatter %arg9, %arg10, %arg9 : !spirv.arm.tensor<1x2x2xf32>, !spirv.arm.tensor<1x2xi32>, !spirv.arm.tensor<1x2x2xf32> -> !spirv.arm.tensor<1x2x2xf32>
    %56 = spirv.Tosa.FFT2D inverse = true, local_bound = false, %arg9, %arg9 : !spirv.arm.tensor<1x2x2xf32>, !spirv.arm.tensor<1x2x2xf32> -> !spirv.struct<(!spirv.arm.tensor<1x2x2xf32>, !spirv.arm.tensor<1x2x2xf32>)>
    %57 = spirv.Tosa.RFFT2D local_bound = false, %arg9 : !spirv.arm.tensor<1x2x2xf32> -> !spirv.struct<(!spirv.arm.tensor<1x2x2xf32>, !spirv.arm.tensor<1x2x2xf32>)>
    %58 = spirv.Tosa.AvgPool2D kernel = [1, 1], stride = [1, 1], pad = [0, 0, 0, 0], acc_type = <FP32>, %arg11, %arg4, %arg4 : !spirv.arm.tensor<1x4x4x2xf32>, !spirv.arm.tensor<1xf32>, !spirv.arm.tensor<1xf32> -> !spirv.arm.tensor<1x4x4x2xf32>
    %59 = spirv.Tosa.MaxPool2D kernel = [2, 2], stride = [2, 2], pad = [0, 0, 0, 0], nan_mode = <Ignore>, %arg11 : !spirv.arm.tensor<1x4x4x2xf32> -> !spirv.arm.tensor<1x2x2x2xf32>
    %60 = spirv.Tosa.Conv2D pad = [0, 0, 0, 0], stride = [1, 1], dilation = [1, 1], acc_type = <FP32>, local_bound = false, %arg11, %arg12, %arg13, %arg4, %arg4 : !spirv.arm.tensor<1x4x4x2xf32>, !spirv.arm.tensor<2x1x1x2xf32>, !spirv.arm.tensor<2xf32>, !spirv.arm.tensor<1xf32>, !spirv.arm.tensor<1xf32> -> !spirv.arm.tensor<1x4x4x2xf32>
    %61 = spirv.Tosa.DepthwiseConv2D pad = [0, 0, 0, 0], stride = [1, 1], dilation = [1, 1], acc_type = <FP32>, local_bound = false, %arg11, %arg14, %arg13, %arg4, %arg4 : !spirv.arm.tensor<1x4x4x2xf32>, !spirv.arm.tensor<1x1x2x1xf32>, !spirv.arm.tensor<2xf32>, !spirv.arm.tensor<1xf32>, !spirv.arm.tensor<1xf32> -> !spirv.arm.tensor<1x4x4x2xf32>
    %62 = spirv.Tosa.Conv3D pad = [0, 0, 0, 0, 0, 0], stride = [1, 1, 1], dilation = [1, 1, 1], acc_type = <FP32>, local_bound = true, %arg15, %arg16, %arg13, %arg4, %arg4 : !spirv.arm.tensor<1x2x2x2x2xf32>, !spirv.arm.tensor<2x1x1x1x2xf32>, !spirv.arm.tensor<2xf32>, !spirv.arm.tensor<1xf32>, !spirv.arm.tensor<1xf32> -> !spirv.arm.tensor<1x2x2x2x2xf32>
    %63 = spirv.Tosa.TransposeConv2D out_pad = [0, -1, 0, 0], stride = [1, 1], acc_type = <FP32>, local_bound = false, %arg11, %arg17, %arg13, %arg4, %arg4 : !spirv.arm.tensor<1x4x4x2xf32>, !spirv.arm.tensor<2x2x1x2xf32>, !spirv.arm.tensor<2xf32>, !spirv.arm.tensor<1xf32>, !spirv.arm.tensor<1xf32> -> !spirv.arm.tensor<1x4x4x2xf32>
    %64 = spirv.Tosa.Resize mode = <Bilinear>, %arg11, %arg5, %arg6, %arg6 : !spirv.arm.tensor<1x4x4x2xf32>, !spirv.arm.tensor<4xi32>, !spirv.arm.tensor<2xi32>, !spirv.arm.tensor<2xi32> -> !spirv.arm.tensor<1x4x4x2xf32>
    %65 = spirv.Tosa.Rescale scale32 = true, rounding_mode = <DoubleRound>, per_channel = false, input_unsigned = false, output_unsigned = false, %arg1, %arg18, %arg3, %arg18, %arg3 : !spirv.arm.tensor<2x3xi32>, !spirv.arm.tensor<1xi32>, !spirv.arm.tensor<1xi8>, !spirv.arm.tensor<1xi32>, !spirv.arm.tensor<1xi8> -> !spirv.arm.tensor<2x3xi8>
    %66 = spirv.ExperimentalML.Call opcode = 7, %arg0 : (!spirv.arm.tensor<2x3xf32>) -> !spirv.arm.tensor<2x3xf32>
    %cst = spirv.Constant dense<[[1.000000e+00, 2.000000e+00, 3.000000e+00], [0.000000e+00, 0.000000e+00, 0.000000e+00]]> : !spirv.arm.tensor<2x3xf32>
    %67 = spirv.Tosa.Add %cst, %66 : !spirv.arm.tensor<2x3xf32>, !spirv.arm.tensor<2x3xf32> -> !spirv.arm.tensor<2x3xf32>
    spirv.ARM.GraphOutputs %67 : !spirv.arm.tensor<2x3xf32>
  }
  spirv.SpecConstant @n = 1 : i32
  spirv.ExecutionModeId @f "LocalSizeId" @n, @n, @n
  spirv.func @f(%arg0: f32, %arg1: i32, %arg2: vector<2xi1>, %arg3: vector<2xf32>, %arg4: vector<2xi32>, %arg5: !spirv.ptr<i32, CrossWorkgroup>, %arg6: vector<2x!spirv.ptr<i32, CrossWorkgroup>>, %arg7: !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>, %arg8: !spirv.sampler, %arg9: !spirv.named_barrier) "None" {
    %0 = spirv.GL.Degrees %arg0 : f32
    %1 = spirv.GL.Radians %arg0 : f32
    %2 = spirv.GL.Trunc %arg0 : f32
    %3 = spirv.CL.cbrt %arg0 : f32
    %4 = spirv.CL.erfc %arg0 : f32
    %5 = spirv.CL.exp2 %arg0 : f32
    %6 = spirv.CL.exp10 %arg0 : f32
    %7 = spirv.CL.expm1 %arg0 : f32
    %8 = spirv.CL.log2 %arg0 : f32
    %9 = spirv.CL.log10 %arg0 : f32
    %10 = spirv.CL.log1p %arg0 : f32
    %11 = spirv.CL.trunc %arg0 : f32
    %12 = spirv.IsNormal %arg0 : f32
    %13 = spirv.GL.Atan2 %arg0, %arg0 : f32
    %14 = spirv.GL.NMax %arg0, %arg0 : f32
    %15 = spirv.GL.NMin %arg0, %arg0 : f32
    %16 = spirv.GL.Step %arg0, %arg0 : f32
    %17 = spirv.CL.copysign %arg0, %arg0 : f32
    %18 = spirv.CL.fdim %arg0, %arg0 : f32
    %19 = spirv.CL.fmod %arg0, %arg0 : f32
    %20 = spirv.CL.hypot %arg0, %arg0 : f32
    %21 = spirv.GL.NClamp %arg0, %arg0, %arg0 : f32
    %22 = spirv.GL.SmoothStep %arg0, %arg0, %arg0 : f32
    %23 = spirv.CL.ldexp %arg0, %arg1 : f32, i32 -> f32
    %24 = spirv.CL.pown %arg0, %arg1 : f32, i32 -> f32
    %25 = spirv.CL.rootn %arg0, %arg1 : f32, i32 -> f32
    %26 = spirv.CL.clz %arg1 : i32
    %27 = spirv.Any %arg2 : vector<2xi1>
    %28 = spirv.All %arg2 : vector<2xi1>
    %29 = spirv.KHR.Expect %arg1, %arg1 : i32
    %30 = spirv.AtomicLoad <Device> <Acquire> %arg5 : !spirv.ptr<i32, CrossWorkgroup>
    %31 = spirv.OuterProduct %arg3, %arg3 : vector<2xf32>, vector<2xf32> -> !spirv.matrix<2 x vector<2xf32>>
    %32 = spirv.GroupNonUniformBroadcastFirst <Subgroup> %arg0 : f32
    %33 = spirv.GroupNonUniformQuadSwap <Subgroup> <Diagonal> %arg0 : f32
    %34 = spirv.NamedBarrierInitialize %arg1 : i32 -> !spirv.named_barrier
    %35 = spirv.SampledImage %arg7, %arg8 : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>, !spirv.sampler -> !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>
    %36 = spirv.INTEL.MaskedGather %arg6, %arg1, %arg2, %arg4 : vector<2x!spirv.ptr<i32, CrossWorkgroup>>, i32, vector<2xi1>, vector<2xi32> -> vector<2xi32>
    %cst = spirv.Constant [1.500000e+00 : f32, [1 : i32]] : !spirv.struct<(f32, !spirv.array<1 x i32>)>
    spirv.AtomicStore <Device> <Release> %arg5, %arg1 : !spirv.ptr<i32, CrossWorkgroup>
    spirv.MemoryNamedBarrier %arg9, <Workgroup>, <AcquireRelease> : !spirv.named_barrier
    spirv.INTEL.MaskedScatter %arg6, %arg1, %arg2, %arg4 : vector<2x!spirv.ptr<i32, CrossWorkgroup>>, i32, vector<2xi1>, vector<2xi32>
    spirv.Return
  }
}
