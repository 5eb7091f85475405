# frozen_string_literal: true

# Models whose exports are tested here and in Python. Each gives an object, and an input for it.
module ExportedModels
  Keras = Tf::Keras
  Layers = Keras::Layers
  Structure = Tf.const_get(:Dispatch)::Structure
  ROWS = [[1.0, 2.0], [-0.5, 0.25], [3.0, -1.0]].freeze
  STEPS = [[[1.0, 2.0], [0.5, -1.0], [0.0, 1.0]], [[-1.0, 0.5], [2.0, 1.0], [1.0, 1.0]]].freeze

  # A module with a nested function, a branch, a loop, a large constant and an unused variable.
  class Plain < Tf::Module
    attr_reader :weight, :run

    def initialize
      super
      @weight = Tf::Variable.new([[0.5, -1.0], [0.25, 2.0]], name: "weight 1")
      @parts = {scale: Tf::Variable.new(0.5), spare: [Tf::Variable.new(7, trainable: false)]}
      offsets = Tf.range(2000.0) / 1000
      inner = Tf.function { |x| Tf::Math.softplus(Tf.matmul(x, @weight)) }
      @run = Tf.function(input_signature: [Tf::TensorSpec.new([nil, 2])]) do |x|
        y = Tf.cond(x.sum > 0, -> { inner.call(x) }, -> { x }) + offsets[10...12]
        Tf.while_loop(->(_, i) { i < 3 }, ->(z, i) { [Tf.tanh(z * @parts[:scale]) + y, i + 1] }, [y, 0]).first
      end
    end

    def call(x) = @run.call(x)
  end

  class << self
    def all = %i[dense multi_input hash_input batch_norm lstm gru embedding plain around].to_h { [_1, send(_1)] }

    def dense = [stack([2], Layers::Dense.new(3, :tanh), Layers::Dense.new(1)), Tf.constant(ROWS)]

    def multi_input
      inputs = %w[z a].map { Keras::Input([2], name: _1) }
      [Keras::Model.new(inputs, two_heads(*inputs)), [Tf.constant(ROWS), Tf.constant(ROWS.reverse)]]
    end

    def hash_input
      inputs = {z: Keras::Input([2]), "a-1": Keras::Input([2])}
      model = Keras::Model.new(inputs, %i[y b].zip(two_heads(*inputs.values)).to_h)
      [model, {z: Tf.constant(ROWS), "a-1": Tf.constant(ROWS.reverse)}]
    end

    def batch_norm
      frozen = Layers::Dense.new(2, trainable: false)
      model = stack([2], frozen, Layers::BatchNormalization.new, Layers::Dropout.new(0.5), Layers::Dense.new(1))
      [model.tap { _1.call(ROWS, training: true) }, Tf.constant(ROWS)]
    end

    def lstm = [stack([nil, 2], Layers::LSTM.new(3)), Tf.constant(STEPS)]
    def gru = [stack([nil, 2], Layers::GRU.new(3, return_sequences: true)), Tf.constant(STEPS)]

    def embedding
      model = stack([3], Layers::Embedding.new(4, 2, mask_zero: true), Layers::LSTM.new(2))
      [model, Tf.constant([[1.0, 3.0, 0.0], [2.0, 2.0, 1.0]])]
    end

    def plain = [Plain.new, Tf.constant(ROWS)]

    # A model around another's export.
    def around
      base = Dir.mktmpdir { |folder| Layers::TFSMLayer.new(Tf::SavedModel.save(Plain.new, folder)) }
      [stack([2], base, Layers::Dense.new(1)), Tf.constant(ROWS)]
    end

    # With two tables. The contents of one are too large to be part of a function.
    def lookups
      words = Array.new(2000) { "w#{_1}" }
      ids = Tf::Lookup::KeyValueTensorInitializer.new(words, [*0...2000], value_dtype: :int64)
      vocabulary = Tf::Lookup::StaticVocabularyTable.new(ids, 1)
      prices = Tf::Lookup::StaticHashTable.new(Tf::Lookup::KeyValueTensorInitializer.new(%w[w1], [9.5]), -1)
      rate = Tf::Variable.new(2.0)
      Tf.function(input_signature: [Tf::TensorSpec.new([nil], :string)]) do |text|
        {id: vocabulary.lookup(text), price: prices.lookup(text) * rate}
      end
    end

    def composites
      specs = [Tf::RaggedTensorSpec.new([nil, nil]), Tf::SparseTensorSpec.new([nil, 3])]
      Tf.function(input_signature: specs) do |rows, marks|
        {sparse: Tf::SparseTensor.new(marks.indices, marks.values + 1, marks.dense_shape),
         ragged: Tf::RaggedTensor.from_row_splits(rows.flat_values * 2, rows.row_splits)}
      end
    end

    # Python can have none of these names as a parameter's, or not both. Two outputs are an input.
    def odd_names
      specs = %w[lambda a-b a_b 9].map { Tf::TensorSpec.new([], name: _1) }
      Tf.function(input_signature: specs) { |*all| {z: all[0], same: all[0], a: all[1] - all[2], n: all[3]} }
    end

    # The flat inputs by their names in the signature.
    def named_inputs(model, input)
      return {"x" => input} unless model.is_a?(Keras::Model)

      Tf.const_get(:Tracking)::State.of(model).input_specs.map(&:name).zip(Structure.flatten(input)).to_h
    end

    def named_outputs(outputs)
      return outputs.transform_keys(&:to_s) if outputs.is_a?(Hash)

      Structure.flatten(outputs).each_with_index.to_h { |output, index| ["output_#{index}", output] }
    end

    # Of the sum of the squares of all outputs, for each trainable variable.
    def gradients(variables)
      tape = Tf::GradientTape.new
      loss = tape.record { Structure.flatten(yield).map { (_1 * _1).sum }.reduce(:+) }
      tape.gradient(loss, variables).map { Tf.constant(_1) }
    end

    private

    def stack(shape, *layers) = Keras::Sequential.new([Keras::Input(shape), *layers])

    def two_heads(first, second)
      hidden = Layers::Dense.new(2, :tanh).call(first) - second
      [Layers::Dense.new(1).call(hidden), hidden]
    end
  end
end
