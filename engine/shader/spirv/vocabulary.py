"""The names and numbers of SPIR-V 1.0 to 1.6, as far as shaders use them. `grammar` makes look-up tables of these.

In a list, a name without "=N" has the number after that of the name before it; in a mask, the next bit. Of two names
for one number, the first is the one to print. What follows a ":" are the operands that an enumerant brings along.
"""

# By the operands that they take: "?" is optional and "*" repeats. A "number" is as wide as the result type, a "case" is
# a number and a label, a "member" an id and an index. A capital letter starts the name of an enumeration or mask.
INSTRUCTIONS = {
    "": """
        Nop FunctionEnd=56 EmitVertex=218 EndPrimitive Kill=252 Return Unreachable=255 NoLine=317
        TerminateInvocation=4416 BeginInvocationInterlockEXT=5364 EndInvocationInterlockEXT
        DemoteToHelperInvocation=5380 DemoteToHelperInvocationEXT=5380
    """,
    "type result": """
        Undef=1 ConstantTrue=41 ConstantFalse ConstantNull=46 SpecConstantTrue=48 SpecConstantFalse FunctionParameter=55
        IsHelperInvocationEXT=5381
    """,
    "text": "SourceContinued=2 SourceExtension=4 Extension=10 ModuleProcessed=330",
    "SourceLanguage word id? text?": "Source=3",
    "id text": "Name=5",
    "id word text": "MemberName=6",
    "result text": "String=7 ExtInstImport=11",
    "id word word": "Line=8",
    "type result id extended id*": "ExtInst=12",
    "AddressingModel MemoryModel": "MemoryModel=14",
    "ExecutionModel id text id*": "EntryPoint=15",
    "id ExecutionMode": "ExecutionMode=16 ExecutionModeId=331",
    "Capability": "Capability=17",
    "result": "TypeVoid=19 TypeBool TypeSampler=26 DecorationGroup=73 Label=248 TypeAccelerationStructureKHR=5341",
    "result word word": "TypeInt=21",
    "result word": "TypeFloat=22",
    "result id word": "TypeVector=23 TypeMatrix",
    "result id Dim word word word word ImageFormat AccessQualifier?": "TypeImage=25",
    "result id": "TypeSampledImage=27 TypeRuntimeArray=29",
    "result id id": "TypeArray=28",
    "result id*": "TypeStruct=30",
    "result StorageClass id": "TypePointer=32",
    "result id id*": "TypeFunction=33",
    "id StorageClass": "TypeForwardPointer=39",
    "type result number": "Constant=43 SpecConstant=50",
    "type result id*": "ConstantComposite=44 SpecConstantComposite=51 CompositeConstruct=80 Phi=245",
    "type result opcode": "SpecConstantOp=52",
    "type result FunctionControl id": "Function=54",
    "type result id id*": "FunctionCall=57 AccessChain=65 InBoundsAccessChain",
    "type result StorageClass id?": "Variable=59",
    "type result id id id": """
        ImageTexelPointer=60 VectorInsertDynamic=78 Select=169 BitFieldSExtract=202 BitFieldUExtract AtomicLoad=227
        AtomicIIncrement=232 AtomicIDecrement GroupNonUniformBroadcast=337 GroupNonUniformBallotBitExtract=341
        GroupNonUniformShuffle=345 GroupNonUniformShuffleXor GroupNonUniformShuffleUp GroupNonUniformShuffleDown
        GroupNonUniformQuadBroadcast=365 GroupNonUniformQuadSwap
    """,
    "type result id MemoryAccess?": "Load=61",
    "id id MemoryAccess?": "Store=62",
    "id id MemoryAccess? MemoryAccess?": "CopyMemory=63",
    "type result id id id*": "PtrAccessChain=67",
    "type result id word": "ArrayLength=68",
    "id Decoration": "Decorate=71 DecorateId=332 DecorateString=5632 DecorateStringGOOGLE=5632",
    "id word Decoration": "MemberDecorate=72 MemberDecorateString=5633 MemberDecorateStringGOOGLE=5633",
    "id id*": "GroupDecorate=74",
    "id member*": "GroupMemberDecorate=75",
    "type result id id": """
        VectorExtractDynamic=77 SampledImage=86 ImageQuerySizeLod=103 ImageQueryLod=105 IAdd=128 FAdd ISub FSub IMul
        FMul UDiv SDiv FDiv UMod SRem SMod FRem FMod VectorTimesScalar MatrixTimesScalar VectorTimesMatrix
        MatrixTimesVector MatrixTimesMatrix OuterProduct Dot IAddCarry ISubBorrow UMulExtended SMulExtended
        LogicalEqual=164 LogicalNotEqual LogicalOr LogicalAnd IEqual=170 INotEqual UGreaterThan SGreaterThan
        UGreaterThanEqual SGreaterThanEqual ULessThan SLessThan ULessThanEqual SLessThanEqual FOrdEqual FUnordEqual
        FOrdNotEqual FUnordNotEqual FOrdLessThan FUnordLessThan FOrdGreaterThan FUnordGreaterThan FOrdLessThanEqual
        FUnordLessThanEqual FOrdGreaterThanEqual FUnordGreaterThanEqual ShiftRightLogical=194 ShiftRightArithmetic
        ShiftLeftLogical BitwiseOr BitwiseXor BitwiseAnd GroupNonUniformAll=334 GroupNonUniformAny
        GroupNonUniformAllEqual GroupNonUniformBroadcastFirst=338 GroupNonUniformBallot GroupNonUniformInverseBallot
        GroupNonUniformBallotFindLSB=343 GroupNonUniformBallotFindMSB PtrEqual=401 PtrNotEqual PtrDiff
        SubgroupReadInvocationKHR=4432
    """,
    "type result id id word*": "VectorShuffle=79 CompositeInsert=82",
    "type result id word*": "CompositeExtract=81",
    "type result id": """
        CopyObject=83 Transpose Image=100 ImageQuerySize=104 ImageQueryLevels=106 ImageQuerySamples ConvertFToU=109
        ConvertFToS ConvertSToF ConvertUToF UConvert SConvert FConvert QuantizeToF16 ConvertPtrToU ConvertUToPtr=120
        Bitcast=124 SNegate=126 FNegate Any=154 All IsNan IsInf LogicalNot=168 Not=200 BitReverse=204 BitCount DPdx=207
        DPdy Fwidth DPdxFine DPdyFine FwidthFine DPdxCoarse DPdyCoarse FwidthCoarse ImageSparseTexelsResident=316
        GroupNonUniformElect=333 CopyLogical=400 SubgroupBallotKHR=4421 SubgroupFirstInvocationKHR SubgroupAllKHR=4428
        SubgroupAnyKHR SubgroupAllEqualKHR ConvertUToAccelerationStructureKHR=4447 ReadClockKHR=5056
    """,
    "type result id id ImageOperands?": """
        ImageSampleImplicitLod=87 ImageSampleProjImplicitLod=91 ImageFetch=95 ImageRead=98
        ImageSparseSampleImplicitLod=305 ImageSparseSampleProjImplicitLod=309 ImageSparseFetch=313 ImageSparseRead=320
    """,
    "type result id id ImageOperands": """
        ImageSampleExplicitLod=88 ImageSampleProjExplicitLod=92 ImageSparseSampleExplicitLod=306
        ImageSparseSampleProjExplicitLod=310
    """,
    "type result id id id ImageOperands?": """
        ImageSampleDrefImplicitLod=89 ImageSampleProjDrefImplicitLod=93 ImageGather=96 ImageDrefGather
        ImageSparseSampleDrefImplicitLod=307 ImageSparseSampleProjDrefImplicitLod=311 ImageSparseGather=314
        ImageSparseDrefGather
    """,
    "type result id id id ImageOperands": """
        ImageSampleDrefExplicitLod=90 ImageSampleProjDrefExplicitLod=94 ImageSparseSampleDrefExplicitLod=308
        ImageSparseSampleProjDrefExplicitLod=312
    """,
    "id id id ImageOperands?": "ImageWrite=99",
    "type result id id id id": """
        BitFieldInsert=201 AtomicExchange=229 AtomicIAdd=234 AtomicISub AtomicSMin AtomicUMin AtomicSMax AtomicUMax
        AtomicAnd AtomicOr AtomicXor AtomicFMinEXT=5614 AtomicFMaxEXT AtomicFAddEXT=6035
    """,
    "id": "EmitStreamVertex=220 EndStreamPrimitive Branch=249 ReturnValue=254",
    "id id id": "ControlBarrier=224",
    "id id": "MemoryBarrier=225 SetMeshOutputsEXT=5295",
    "id id id id": "AtomicStore=228",
    "type result id id id id id id": "AtomicCompareExchange=230",
    "id id LoopControl": "LoopMerge=246",
    "id SelectionControl": "SelectionMerge=247",
    "id id id word*": "BranchConditional=250",
    "id id case*": "Switch=251",
    "type result id GroupOperation id": """
        GroupNonUniformBallotBitCount=342 GroupIMulKHR=6401 GroupFMulKHR GroupBitwiseAndKHR GroupBitwiseOrKHR
        GroupBitwiseXorKHR GroupLogicalAndKHR GroupLogicalOrKHR GroupLogicalXorKHR
    """,
    "type result id GroupOperation id id?": """
        GroupNonUniformIAdd=349 GroupNonUniformFAdd GroupNonUniformIMul GroupNonUniformFMul GroupNonUniformSMin
        GroupNonUniformUMin GroupNonUniformFMin GroupNonUniformSMax GroupNonUniformUMax GroupNonUniformFMax
        GroupNonUniformBitwiseAnd GroupNonUniformBitwiseOr GroupNonUniformBitwiseXor GroupNonUniformLogicalAnd
        GroupNonUniformLogicalOr GroupNonUniformLogicalXor
    """,
    "type result id id id id?": "GroupNonUniformRotateKHR=4431",
    "id id id id?": "EmitMeshTasksEXT=5294",
}

ENUMERATIONS = {
    "SourceLanguage": "Unknown ESSL GLSL OpenCL_C OpenCL_CPP HLSL CPP_for_OpenCL SYCL",
    "AddressingModel": "Logical Physical32 Physical64 PhysicalStorageBuffer64=5348 PhysicalStorageBuffer64EXT=5348",
    "MemoryModel": "Simple GLSL450 OpenCL Vulkan VulkanKHR=3",
    "ExecutionModel": """
        Vertex TessellationControl TessellationEvaluation Geometry Fragment GLCompute Kernel TaskNV=5267 MeshNV
        RayGenerationNV=5313 RayGenerationKHR=5313 IntersectionNV IntersectionKHR=5314 AnyHitNV AnyHitKHR=5315
        ClosestHitNV ClosestHitKHR=5316 MissNV MissKHR=5317 CallableNV CallableKHR=5318 TaskEXT=5364 MeshEXT
    """,
    "ExecutionMode": """
        Invocations:word SpacingEqual SpacingFractionalEven SpacingFractionalOdd VertexOrderCw VertexOrderCcw
        PixelCenterInteger OriginUpperLeft OriginLowerLeft EarlyFragmentTests PointMode Xfb DepthReplacing
        DepthGreater=14 DepthLess DepthUnchanged LocalSize:word:word:word InputPoints=19 InputLines InputLinesAdjacency
        Triangles InputTrianglesAdjacency Quads Isolines OutputVertices:word OutputPoints OutputLineStrip
        OutputTriangleStrip LocalSizeId=38:id:id:id SubgroupUniformControlFlowKHR=4421 PostDepthCoverage=4446
        DenormPreserve=4459:word DenormFlushToZero:word SignedZeroInfNanPreserve:word RoundingModeRTE:word
        RoundingModeRTZ:word EarlyAndLateFragmentTestsAMD=5017 StencilRefReplacingEXT=5027
        StencilRefUnchangedFrontAMD=5079 StencilRefGreaterFrontAMD StencilRefLessFrontAMD StencilRefUnchangedBackAMD
        StencilRefGreaterBackAMD StencilRefLessBackAMD OutputLinesNV=5269 OutputLinesEXT=5269 OutputPrimitivesNV:word
        OutputPrimitivesEXT=5270:word DerivativeGroupQuadsNV=5289 DerivativeGroupLinearNV OutputTrianglesNV=5298
        OutputTrianglesEXT=5298 PixelInterlockOrderedEXT=5366 PixelInterlockUnorderedEXT SampleInterlockOrderedEXT
        SampleInterlockUnorderedEXT ShadingRateInterlockOrderedEXT ShadingRateInterlockUnorderedEXT
    """,
    "Capability": """
        Matrix Shader Geometry Tessellation Addresses Linkage Kernel Vector16 Float16Buffer Float16 Float64 Int64
        Int64Atomics ImageBasic ImageReadWrite ImageMipmap Pipes=17 Groups DeviceEnqueue LiteralSampler AtomicStorage
        Int16 TessellationPointSize GeometryPointSize ImageGatherExtended StorageImageMultisample=27
        UniformBufferArrayDynamicIndexing SampledImageArrayDynamicIndexing StorageBufferArrayDynamicIndexing
        StorageImageArrayDynamicIndexing ClipDistance CullDistance ImageCubeArray SampleRateShading ImageRect
        SampledRect GenericPointer Int8 InputAttachment SparseResidency MinLod Sampled1D Image1D SampledCubeArray
        SampledBuffer ImageBuffer ImageMSArray StorageImageExtendedFormats ImageQuery DerivativeControl
        InterpolationFunction TransformFeedback GeometryStreams StorageImageReadWithoutFormat
        StorageImageWriteWithoutFormat MultiViewport SubgroupDispatch NamedBarrier PipeStorage GroupNonUniform
        GroupNonUniformVote GroupNonUniformArithmetic GroupNonUniformBallot GroupNonUniformShuffle
        GroupNonUniformShuffleRelative GroupNonUniformClustered GroupNonUniformQuad ShaderLayer ShaderViewportIndex
        UniformDecoration CoreBuiltinsARM=4165 FragmentShadingRateKHR=4422 SubgroupBallotKHR DrawParameters=4427
        WorkgroupMemoryExplicitLayoutKHR WorkgroupMemoryExplicitLayout8BitAccessKHR
        WorkgroupMemoryExplicitLayout16BitAccessKHR SubgroupVoteKHR StorageBuffer16BitAccess=4433
        StorageUniformBufferBlock16=4433 UniformAndStorageBuffer16BitAccess StorageUniform16=4434 StoragePushConstant16
        StorageInputOutput16 DeviceGroup MultiView=4439 VariablePointersStorageBuffer=4441 VariablePointers
        AtomicStorageOps=4445 SampleMaskPostDepthCoverage=4447 StorageBuffer8BitAccess UniformAndStorageBuffer8BitAccess
        StoragePushConstant8 DenormPreserve=4464 DenormFlushToZero SignedZeroInfNanPreserve RoundingModeRTE
        RoundingModeRTZ RayQueryProvisionalKHR=4471 RayQueryKHR RayTraversalPrimitiveCullingKHR=4478 RayTracingKHR
        Float16ImageAMD=5008 ImageGatherBiasLodAMD FragmentMaskAMD StencilExportEXT=5013 ImageReadWriteLodAMD=5015
        Int64ImageEXT ShaderClockKHR=5055 SampleMaskOverrideCoverageNV=5249 GeometryShaderPassthroughNV=5251
        ShaderViewportIndexLayerEXT=5254 ShaderViewportIndexLayerNV=5254 ShaderViewportMaskNV ShaderStereoViewNV=5259
        PerViewAttributesNV FragmentFullyCoveredEXT=5265 MeshShadingNV ImageFootprintNV=5282 MeshShadingEXT
        FragmentBarycentricKHR FragmentBarycentricNV=5284 ComputeDerivativeGroupQuadsNV=5288 FragmentDensityEXT=5291
        ShadingRateNV=5291 GroupNonUniformPartitionedNV=5297 ShaderNonUniform=5301 ShaderNonUniformEXT=5301
        RuntimeDescriptorArray RuntimeDescriptorArrayEXT=5302 InputAttachmentArrayDynamicIndexing
        InputAttachmentArrayDynamicIndexingEXT=5303 UniformTexelBufferArrayDynamicIndexing
        UniformTexelBufferArrayDynamicIndexingEXT=5304 StorageTexelBufferArrayDynamicIndexing
        StorageTexelBufferArrayDynamicIndexingEXT=5305 UniformBufferArrayNonUniformIndexing
        UniformBufferArrayNonUniformIndexingEXT=5306 SampledImageArrayNonUniformIndexing
        SampledImageArrayNonUniformIndexingEXT=5307 StorageBufferArrayNonUniformIndexing
        StorageBufferArrayNonUniformIndexingEXT=5308 StorageImageArrayNonUniformIndexing
        StorageImageArrayNonUniformIndexingEXT=5309 InputAttachmentArrayNonUniformIndexing
        InputAttachmentArrayNonUniformIndexingEXT=5310 UniformTexelBufferArrayNonUniformIndexing
        UniformTexelBufferArrayNonUniformIndexingEXT=5311 StorageTexelBufferArrayNonUniformIndexing
        StorageTexelBufferArrayNonUniformIndexingEXT=5312 RayTracingNV=5340 RayTracingMotionBlurNV
        VulkanMemoryModel=5345 VulkanMemoryModelKHR=5345 VulkanMemoryModelDeviceScope
        VulkanMemoryModelDeviceScopeKHR=5346 PhysicalStorageBufferAddresses PhysicalStorageBufferAddressesEXT=5347
        ComputeDerivativeGroupLinearNV=5350 RayTracingProvisionalKHR=5353 CooperativeMatrixNV=5357
        FragmentShaderSampleInterlockEXT=5363 FragmentShaderShadingRateInterlockEXT=5372 ShaderSMBuiltinsNV
        FragmentShaderPixelInterlockEXT=5378 DemoteToHelperInvocation DemoteToHelperInvocationEXT=5379
        RayTracingOpacityMicromapEXT=5381 ShaderInvocationReorderNV=5383 BindlessTextureNV=5390
        AtomicFloat32MinMaxEXT=5612 AtomicFloat64MinMaxEXT AtomicFloat16MinMaxEXT=5616 ExpectAssumeKHR=5629
        DotProductInputAll=6016 DotProductInputAllKHR=6016 DotProductInput4x8Bit DotProductInput4x8BitKHR=6017
        DotProductInput4x8BitPacked DotProductInput4x8BitPackedKHR=6018 DotProduct DotProductKHR=6019 RayCullMaskKHR
        BitInstructions=6025 GroupNonUniformRotateKHR AtomicFloat32AddEXT=6033 AtomicFloat64AddEXT
        AtomicFloat16AddEXT=6095 GroupUniformArithmeticKHR=6400
    """,
    "Dim": "1D 2D 3D Cube Rect Buffer SubpassData",
    "ImageFormat": """
        Unknown Rgba32f Rgba16f R32f Rgba8 Rgba8Snorm Rg32f Rg16f R11fG11fB10f R16f Rgba16 Rgb10A2 Rg16 Rg8 R16 R8
        Rgba16Snorm Rg16Snorm Rg8Snorm R16Snorm R8Snorm Rgba32i Rgba16i Rgba8i R32i Rg32i Rg16i Rg8i R16i R8i Rgba32ui
        Rgba16ui Rgba8ui R32ui Rgb10a2ui Rg32ui Rg16ui Rg8ui R16ui R8ui R64ui R64i
    """,
    "AccessQualifier": "ReadOnly WriteOnly ReadWrite",
    "StorageClass": """
        UniformConstant Input Uniform Output Workgroup CrossWorkgroup Private Function Generic PushConstant
        AtomicCounter Image StorageBuffer CallableDataNV=5328 CallableDataKHR=5328 IncomingCallableDataNV
        IncomingCallableDataKHR=5329 RayPayloadNV=5338 RayPayloadKHR=5338 HitAttributeNV HitAttributeKHR=5339
        IncomingRayPayloadNV=5342 IncomingRayPayloadKHR=5342 ShaderRecordBufferNV ShaderRecordBufferKHR=5343
        PhysicalStorageBuffer=5349 PhysicalStorageBufferEXT=5349 HitObjectAttributeNV=5385 TaskPayloadWorkgroupEXT=5402
    """,
    "Decoration": """
        RelaxedPrecision SpecId:word Block BufferBlock RowMajor ColMajor ArrayStride:word MatrixStride:word GLSLShared
        GLSLPacked BuiltIn=11:BuiltIn NoPerspective=13 Flat Patch Centroid Sample Invariant Restrict Aliased Volatile
        Coherent=23 NonWritable NonReadable Uniform UniformId:id Stream=29:word Location:word Component:word Index:word
        Binding:word DescriptorSet:word Offset:word XfbBuffer:word XfbStride:word FPRoundingMode=39:FPRoundingMode
        LinkageAttributes=41:text:LinkageType NoContraction InputAttachmentIndex:word NoSignedWrap=4469 NoUnsignedWrap
        ExplicitInterpAMD=4999 OverrideCoverageNV=5248 PassthroughNV=5250 ViewportRelativeNV=5252
        SecondaryViewportRelativeNV=5256:word PerPrimitiveNV=5271 PerPrimitiveEXT=5271 PerViewNV PerTaskNV
        PerVertexKHR=5285 PerVertexNV=5285 NonUniform=5300 NonUniformEXT=5300 RestrictPointer=5355
        RestrictPointerEXT=5355 AliasedPointer AliasedPointerEXT=5356 HitObjectShaderRecordBufferNV=5386
        BindlessSamplerNV=5398 BindlessImageNV BoundSamplerNV BoundImageNV CounterBuffer=5634:id
        HlslCounterBufferGOOGLE=5634:id UserSemantic:text HlslSemanticGOOGLE=5635:text UserTypeGOOGLE:text
    """,
    "GroupOperation": """
        Reduce InclusiveScan ExclusiveScan ClusteredReduce PartitionedReduceNV=6 PartitionedInclusiveScanNV
        PartitionedExclusiveScanNV
    """,
    "BuiltIn": """
        Position PointSize ClipDistance=3 CullDistance VertexId InstanceId PrimitiveId InvocationId Layer ViewportIndex
        TessLevelOuter TessLevelInner TessCoord PatchVertices FragCoord PointCoord FrontFacing SampleId SamplePosition
        SampleMask FragDepth=22 HelperInvocation NumWorkgroups WorkgroupSize WorkgroupId LocalInvocationId
        GlobalInvocationId LocalInvocationIndex SubgroupSize=36 NumSubgroups=38 SubgroupId=40 SubgroupLocalInvocationId
        VertexIndex InstanceIndex CoreIDARM=4160 CoreCountARM CoreMaxIDARM WarpIDARM WarpMaxIDARM SubgroupEqMask=4416
        SubgroupEqMaskKHR=4416 SubgroupGeMask SubgroupGeMaskKHR=4417 SubgroupGtMask SubgroupGtMaskKHR=4418
        SubgroupLeMask SubgroupLeMaskKHR=4419 SubgroupLtMask SubgroupLtMaskKHR=4420 BaseVertex=4424 BaseInstance
        DrawIndex PrimitiveShadingRateKHR=4432 DeviceIndex=4438 ViewIndex=4440 ShadingRateKHR=4444
        BaryCoordNoPerspAMD=4992 BaryCoordNoPerspCentroidAMD BaryCoordNoPerspSampleAMD BaryCoordSmoothAMD
        BaryCoordSmoothCentroidAMD BaryCoordSmoothSampleAMD BaryCoordPullModelAMD FragStencilRefEXT=5014
        ViewportMaskNV=5253 SecondaryPositionNV=5257 SecondaryViewportMaskNV PositionPerViewNV=5261
        ViewportMaskPerViewNV FullyCoveredEXT=5264 TaskCountNV=5274 PrimitiveCountNV PrimitiveIndicesNV
        ClipDistancePerViewNV CullDistancePerViewNV LayerPerViewNV MeshViewCountNV MeshViewIndicesNV BaryCoordKHR=5286
        BaryCoordNV=5286 BaryCoordNoPerspKHR BaryCoordNoPerspNV=5287 FragSizeEXT=5292 FragmentSizeNV=5292
        FragInvocationCountEXT InvocationsPerPixelNV=5293 PrimitivePointIndicesEXT PrimitiveLineIndicesEXT
        PrimitiveTriangleIndicesEXT CullPrimitiveEXT=5299 LaunchIdNV=5319 LaunchIdKHR=5319 LaunchSizeNV
        LaunchSizeKHR=5320 WorldRayOriginNV WorldRayOriginKHR=5321 WorldRayDirectionNV WorldRayDirectionKHR=5322
        ObjectRayOriginNV ObjectRayOriginKHR=5323 ObjectRayDirectionNV ObjectRayDirectionKHR=5324 RayTminNV
        RayTminKHR=5325 RayTmaxNV RayTmaxKHR=5326 InstanceCustomIndexNV InstanceCustomIndexKHR=5327 ObjectToWorldNV=5330
        ObjectToWorldKHR=5330 WorldToObjectNV WorldToObjectKHR=5331 HitTNV HitKindNV HitKindKHR=5333 CurrentRayTimeNV
        IncomingRayFlagsNV=5351 IncomingRayFlagsKHR=5351 RayGeometryIndexKHR WarpsPerSMNV=5374 SMCountNV WarpIDNV SMIDNV
        CullMaskKHR=6021
    """,
    "FPRoundingMode": "RTE RTZ RTP RTN",
    "LinkageType": "Export Import LinkOnceODR",
}

MASKS = {
    "FunctionControl": "None Inline DontInline Pure Const",
    "MemoryAccess": """
        None Volatile Aligned:word Nontemporal MakePointerAvailable:id MakePointerAvailableKHR=8:id
        MakePointerVisible:id MakePointerVisibleKHR=16:id NonPrivatePointer NonPrivatePointerKHR=32
    """,
    "ImageOperands": """
        None Bias:id Lod:id Grad:id:id ConstOffset:id Offset:id ConstOffsets:id Sample:id MinLod:id
        MakeTexelAvailable:id MakeTexelAvailableKHR=256:id MakeTexelVisible:id MakeTexelVisibleKHR=512:id
        NonPrivateTexel NonPrivateTexelKHR=1024 VolatileTexel VolatileTexelKHR=2048 SignExtend ZeroExtend Nontemporal
        Offsets=65536:id
    """,
    "LoopControl": """
        None Unroll DontUnroll DependencyInfinite DependencyLength:word MinIterations:word MaxIterations:word
        IterationMultiple:word PeelCount:word PartialCount:word
    """,
    "SelectionControl": "None Flatten DontFlatten",
}

GLSL_STD_450 = """
    Round=1 RoundEven Trunc FAbs SAbs FSign SSign Floor Ceil Fract Radians Degrees Sin Cos Tan Asin Acos Atan Sinh Cosh
    Tanh Asinh Acosh Atanh Atan2 Pow Exp Log Exp2 Log2 Sqrt InverseSqrt Determinant MatrixInverse Modf ModfStruct FMin
    UMin SMin FMax UMax SMax FClamp UClamp SClamp FMix IMix Step SmoothStep Fma Frexp FrexpStruct Ldexp PackSnorm4x8
    PackUnorm4x8 PackSnorm2x16 PackUnorm2x16 PackHalf2x16 PackDouble2x32 UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16
    UnpackSnorm4x8 UnpackUnorm4x8 UnpackDouble2x32 Length Distance Cross Normalize FaceForward Reflect Refract FindILsb
    FindSMsb FindUMsb InterpolateAtCentroid InterpolateAtSample InterpolateAtOffset NMin NMax NClamp
"""
