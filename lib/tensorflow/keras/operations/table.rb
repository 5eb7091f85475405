# frozen_string_literal: true

require_relative "entry"

module TensorFlow
  module Keras
    module Operations
      # The ops that can be nodes of a model, and so the only ones that a file can name.
      #
      # To add one, write its function in ops/ with Keras's parameters, and list its class here.
      module Table
        # Keras's classes, by their Python module. The function of each has its name in snake case.
        CLASSES = {
          "keras.src.ops.numpy" => %w[
            Abs Absolute Add All Amax Amin Any Arccos Arccosh Arcsin Arcsinh Arctan Arctan2 Arctanh
            Argmax Argmin Argsort BroadcastTo Ceil Clip Concatenate Cos Cosh Cumprod Cumsum Divide
            DivideNoNan Dot Einsum Equal Exp ExpandDims Expm1 Flip Floor FloorDivide GetItem Greater
            GreaterEqual Isfinite Isinf Isnan Less LessEqual Log Log10 Log1p Log2 LogicalAnd
            LogicalNot LogicalOr LogicalXor Matmul Max Maximum Mean Min Minimum Mod Moveaxis
            Multiply Negative NotEqual OnesLike Pad Power Prod Ravel Reciprocal Repeat Reshape Roll
            Round Sign Sin Sinh Sort Split Sqrt Square Squeeze Stack Std Subtract Sum Swapaxes Take
            TakeAlongAxis Tan Tanh Tensordot Tile Transpose TrueDivide Var Where ZerosLike
          ],
          "keras.src.ops.nn" => %w[
            Elu Gelu HardSigmoid HardSilu LeakyRelu LogSigmoid LogSoftmax Normalize OneHot Relu
            Relu6 Selu Sigmoid Silu Softmax Softplus Softsign
          ],
          "keras.src.ops.math" => %w[Erf Logsumexp Rsqrt],
          "keras.src.ops.core" => %w[Cast StopGradient Unstack],
          "keras.src.activations.activations" => %w[ReLU]
        }.freeze

        class << self
          def entries
            @entries ||= CLASSES.flat_map { |home, names| names.map { Entry.new(home, _1) } }
          end

          # Whether a config with this "module" is that of an op. Layers have ops' names too.
          def module?(name) = CLASSES.key?(name) || name.start_with?("keras.src.ops.")

          def find(home, class_name)
            found = entries.find { |entry| entry.home == home && entry.class_name == class_name }
            found || raise(NotFoundError, "#{Ops} has no #{"#{home}.#{class_name}".inspect[0, 80]}")
          end
        end
      end
    end
  end
end
