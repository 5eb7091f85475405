# frozen_string_literal: true

require_relative "recipe"

module Sweep
  # Ragged and sparse tensors: how they are made, their methods, and the functions that take them.
  module Composites
    RAGGED = Tf::RaggedTensor
    SPARSE = Tf::SparseTensor

    class << self
      def all = makers + readers(RAGGED, :ragged) + readers(SPARSE, :sparse) + strings

      def makers
        [RAGGED, Tf::Ragged, Tf::Sparse].flat_map do |owner|
          (owner.singleton_methods - %i[over map_flat_values]).sort.map do |name|
            Recipe.new("#{owner}.#{name}") { extend(Composites).maker_call(owner, name) }
          end
        end
      end

      # Without the methods through which the gem itself takes a composite apart.
      def readers(klass, kind)
        names = klass.instance_methods(false).grep_v(/components|elements|advice|each|==/).sort
        names.map { |name| Recipe.new("#{klass}##{name}") { extend(Composites).reader_call(klass, kind, name) } }
      end

      def strings
        names = Tf::Strings.singleton_methods.grep(/split|ngrams|reduce_join|unicode_(en|de)code/).sort
        names.map { |name| Recipe.new("#{Tf::Strings}.#{name} (ragged)") { extend(Composites).string_call(name) } }
      end
    end

    def ragged(dtype = pick(%i[float int64 string]))
      lengths = some(0..4) { pick([0, 1, 2]) }
      values = filled([lengths.sum, *sizes(pick([0, 0, 1]))], dtype)
      rows = Call.new(RAGGED, :from_row_lengths, values, indices(lengths))
      chance(0.25) ? Call.new(RAGGED, :from_row_lengths, rows, [0, lengths.size]) : rows
    end

    def sparse(dtype = pick(%i[float float int64 string]))
      rank = pick([1, 2, 2, 2, 3])
      places = some { |index| [index] * rank }
      parts = [Tf.constant(places.flatten, dtype: :int64, shape: [places.size, rank]), filled([places.size], dtype),
               Tf.constant([3] * rank, dtype: :int64)]
      Call.new(SPARSE, :new, *parts.map { maybe_spoiled(_1) })
    end

    def maker_call(owner, name)
      made = call(owner, name, **composite_values)
      return made if owner == Tf::Sparse || chance(0.4)

      Call.new(Composites, :use, made, pick(%i[to_tensor to_sparse bounding_shape value_rowids]))
    end

    def reader_call(klass, kind, name)
      receiver = send(kind)
      return receiver.and(name, *some(1..3) { index }) if name == :[]

      call(receiver, name, klass.instance_method(name).parameters, **composite_values)
    end

    def string_call(name)
      rows = ragged(name.match?(/encode/) ? :int32 : :string)
      texts = %i[input inputs data source string_tensor].to_h { [_1, rows] }
      words = %i[sep separator pattern rewrite template].to_h { [_1, pick(["", " ", "a"])] }
      encodings = %i[input_encoding output_encoding encoding].to_h { [_1, "UTF-8"] }
      call(Tf::Strings, name, **texts, **words, **encodings, unit: "BYTE", errors: "replace", pad_values: "_")
    end

    # A maker may give a plain tensor.
    def self.use(made, name) = made.is_a?(RAGGED) ? made.public_send(name) : made

    private

    def indices(values) = Tf.constant(values, dtype: pick(%i[int32 int64 int64]))

    def index
      bound = -> { maybe_spoiled(pick([0, 1, 2, -1])) }
      step = pick([1, 2, -1, (2**31) - 1, 2**62, -(2**62)])
      pick([bound.call, bound.call..bound.call, bound.call.., (bound.call..bound.call).step(step), true, nil])
    end

    def composite_values
      values = filled([3, *sizes(pick([0, 0, 1]))])
      {values:, flat_values: values, new_values: values, row_splits: indices([0, 1, 3]),
       row_lengths: indices([1, 0, 2]), value_rowids: indices([0, 0, 2]), nrows: 3,
       nested_row_splits: [indices([0, 2]), indices([0, 1, 3])],
       tensor: filled([2, *sizes(pick([1, 2]))]), lengths: indices([1, 2]), padding: 0, default_value: 0,
       st_input: sparse, sp_input: sparse, sp_a: sparse(:float), b: filled([3, pick([0, 2, 3])]),
       pylist: some { some { pick([[1, 2], [3, 4], []]) } }, shape: pick([[2, 2], [nil, 3], [3, 2, 2]])}
    end
  end
end
