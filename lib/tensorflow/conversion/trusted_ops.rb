# frozen_string_literal: true

module TensorFlow
  module Conversion
    # The ops that a signature may have for `optimize:` to convert it.
    #
    # The converter takes more, but rewrites some into forms that fail on inputs which no check on
    # samples would find: Softplus overflows at 89, and CheckNumerics is dropped. Before you add an
    # op, compare it on extreme and on invalid inputs.
    module TrustedOps
      # TensorFlow counts these as stateful, but they change nothing.
      READERS = %w[
        Case If ReadVariableOp ResourceGather ResourceGatherNd StatefulPartitionedCall VarHandleOp
        Variable VariableShape VariableV2 While
      ].freeze
      STRUCTURE = %w[
        Const DisableCopyOnRead EnsureShape Identity IdentityN NoOp PartitionedCall Placeholder
        PlaceholderWithDefault StatelessCase StatelessIf StatelessWhile StopGradient
        TensorListFromTensor TensorListGetItem TensorListLength TensorListReserve TensorListSetItem
        TensorListStack
      ].freeze
      SHAPING = %w[
        BatchToSpaceND BroadcastArgs BroadcastTo Cast ConcatV2 DepthToSpace ExpandDims Fill GatherNd
        GatherV2 MatrixBandPart MirrorPad OneHot OnesLike Pack Pad PadV2 Range Rank Reshape
        ReverseV2 ScatterNd Select SelectV2 Shape ShapeN Size Slice SpaceToBatchND SpaceToDepth
        Split SplitV Squeeze StridedSlice Tile Transpose Unpack Where ZerosLike
      ].freeze
      ARITHMETIC = %w[
        Abs Add AddN AddV2 Bucketize Ceil ClipByValue Cos Div DivNoNan Equal Erf Erfc Exp Floor
        FloorDiv FloorMod Greater GreaterEqual Less LessEqual Log Log1p LogicalAnd LogicalNot
        LogicalOr Maximum Minimum Mul Neg NotEqual Pow RealDiv Reciprocal Round Rsqrt Sign Sin Sqrt
        Square SquaredDifference Sub
      ].freeze
      REDUCTIONS = %w[All Any ArgMax ArgMin Cumsum Max Mean Min Prod Sum TopKV2].freeze
      NETWORKS = %w[
        AvgPool BatchMatMul BatchMatMulV2 BatchMatMulV3 BiasAdd Conv2D Conv2DBackpropInput Conv3D
        Conv3DBackpropInputV2 DepthwiseConv2dNative Einsum Elu FusedBatchNorm FusedBatchNormV3
        LeakyRelu LogSoftmax MatMul MaxPool Relu Relu6 ResizeBilinear ResizeNearestNeighbor Selu
        Sigmoid Softmax Softsign Tanh
      ].freeze
      ALL = (READERS + STRUCTURE + SHAPING + ARITHMETIC + REDUCTIONS + NETWORKS).freeze
    end
  end
end
