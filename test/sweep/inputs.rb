# frozen_string_literal: true

module Sweep
  # Seeded arguments that are mostly wrong, but close enough to right to get past a kernel's first checks.
  class Inputs
    SHAPES = [
      [], [], [], [0], [1], [1], [2], [2], [3], [4],
      [0, 0], [0, 2], [2, 0], [1, 1], [1, 2], [2, 1], [2, 2], [2, 2], [2, 4], [3, 2],
      [0, 2, 2], [2, 0, 2], [2, 2, 0], [1, 1, 1], [2, 2, 2], [2, 2, 3],
      [0, 2, 2, 2], [1, 0, 2, 1], [1, 2, 2, 0], [1, 1, 1, 1], [2, 2, 2, 2], [1, 2, 2, 3],
      [1, 1, 1, 1, 1], [2, 2, 2, 2, 2], [1, 0, 2, 2, 1], [2] * 6, [1] * 9, [2] * 9
    ].freeze
    COMMON = %i[float int32 int64 double string bool].freeze
    RARE = %i[half bfloat16 uint8 int8 int16 uint16 uint32 uint64 complex64 complex128 qint8 quint8 qint32].freeze
    DTYPES = (COMMON + RARE).freeze
    INTEGERS = [0, 0, 1, 1, 1, 2, 2, 2, 3, 4, -1, -2, 100].freeze
    # Each makes a result either small or far too large to allocate, so that no case is merely slow.
    HUGE = [2**62, -(2**62), 2**40].freeze
    FLOATS = [0.0, 1.0, 0.5, -1.0, 2.0, Float::NAN, Float::INFINITY].freeze
    STRINGS = ["", "a", "1", "a b", "\xFF\x00".b, "UTF-8"].freeze

    def initialize(seed)
      @random = Random.new(seed)
      @usual_shape = pick(SHAPES)
    end

    def pick(items) = items.sample(random: @random)
    def chance(probability) = @random.rand < probability
    def integer = chance(0.03) ? pick(HUGE) : pick(INTEGERS)

    def dtype(allowed = DTYPES)
      common = allowed & COMMON
      pick(common.any? && chance(0.7) ? common : allowed)
    end

    def shape
      return @usual_shape if chance(0.35)

      chance(0.45) ? pick([[], [], [1], [2], [4]]) : pick(SHAPES)
    end

    def tensor(type = dtype)
      return variant if type == :variant
      return Tf::Variable.new(tensor(pick(%i[float float double int64]))).handle if type == :resource

      sizes = shape
      same = element(type) if chance(0.4)
      # As a shape, four hundreds would be merely slow.
      same = 10 if same == 100 && sizes == [4]
      Tf.constant(Array.new(sizes.reduce(1, :*)) { same.nil? ? element(type) : same }, dtype: type, shape: sizes)
    end

    def attr(type, allowed)
      item = type[/\Alist\((.*)\)\z/, 1]
      return single_attr(type, allowed) unless item

      same = single_attr(item, allowed) if chance(0.3)
      items = Array.new(pick([0, 1, 1, 2, 3, 4, 4, 4, 5, 5])) { same || single_attr(item, allowed) }
      items[0] = items[-1] = 1 if item == "int" && items.size > 3 && chance(0.8)
      items
    end

    private

    def single_attr(type, allowed)
      case type
      when "type" then dtype(allowed.empty? ? DTYPES : allowed)
      when "string" then pick(allowed.empty? ? STRINGS : allowed)
      when "int" then integer
      when "float" then pick(FLOATS)
      when "bool" then chance(0.5)
      when "shape" then pick([nil, [nil], *SHAPES.first(20)])
      when "tensor" then tensor
      when "func" then Tf.function { |x| x }.concrete_function(Tf::TensorSpec.new([], :float))
      end
    end

    def element(type)
      case type
      when :string then pick(STRINGS)
      when :bool then chance(0.5)
      when :int64 then integer
      when /uint/ then pick(INTEGERS).abs
      when /int/ then pick(INTEGERS)
      else pick(FLOATS)
      end
    end

    def variant
      case pick(%i[list optional dataset])
      when :list then Tf::RawOps.tensor_list_from_tensor(tensor: [[1.0], [2.0]], element_shape: [1])
      when :optional then Tf::RawOps.optional_from_value(components: [1.0])
      else Tf::RawOps.range_dataset(start: 0, stop: 3, step: 1, output_types: [:int64], output_shapes: [[]])
      end
    end
  end
end
