# frozen_string_literal: true

require_relative "call"
require_relative "inputs"
require_relative "usual_values"

module Sweep
  # Seeded calls that are right but for an argument or two. A layer or a dataset refuses wholly random
  # arguments long before a kernel sees them.
  class NearMisses < Inputs
    # 2**31 - 1 gets through a conversion to int32, and overflows in the first sum.
    ODD_INTEGERS = [0, 0, -1, -1, -2, 1, 3, 7, 13, (2**31) - 1, (2**31) - 1, -(2**31), 2**31, *HUGE, (2**63) - 1].freeze
    ODD_FLOATS = [0.0, 1.0, -1.0, 1e-30, 1e30, -1e30, Float::NAN, Float::INFINITY].freeze
    SIZES = [0, 1, 1, 2, 2, 2, 3, 3, 4, 4, 4, 5, 6].freeze

    # A call of the method with a value for each parameter that needs one, and for a few others.
    # `given` has values for parameters by name, in place of the usual ones. Those in `always` are never left out.
    def call(receiver, name, parameters = parameters_of(receiver, name), always: [], **given)
      value = ->(key) { maybe_spoiled(given.fetch(key) { usual(key) }) }
      names = ->(*kinds) { parameters.filter_map { |kind, key| key if kinds.include?(kind) } }
      share = 2.5 / [names.call(:key).size, 5].max
      optional = (names.call(:key) - %i[name]).select { always.include?(_1) || chance(share) }
      keywords = (names.call(:keyreq) + optional).to_h { [_1, value.call(_1)] }
      Call.new(receiver, name, *names.call(:req).map(&value), **keywords)
    end

    def usual(name) = instance_exec(&UsualValues.for(name))
    def maybe_spoiled(value) = chance(0.15) ? spoiled(value) : value
    def sizes(rank) = Array.new(rank) { pick(SIZES) }
    def some(counts = 0..3, &) = Array.new(pick([*counts]), &)

    # Small whole numbers, or short words.
    def filled(shape, dtype = :float)
      items = {string: ["a", "b", "a b c", ""], bool: [true, false]}.fetch(dtype, [0, 1, 2])
      Tf.constant(Array.new(shape.reduce(1, :*)) { pick(items) }, dtype:, shape:)
    end

    def spoiled(value)
      case value
      when Integer then pick(ODD_INTEGERS)
      when Float then pick(ODD_FLOATS)
      when String then pick(STRINGS)
      when Array then spoiled_array(value)
      when Hash then value.keys.zip(spoiled_item(value.values)).to_h
      when Tf::Tensor then spoiled_tensor(value)
      else value
      end
    end

    private

    # Those of the method itself, under the wrappers that let any argument go by name.
    def parameters_of(receiver, name)
      return receiver.instance_method(:initialize).parameters if name == :new

      methods = Enumerator.produce(receiver.method(name), &:super_method).take_while(&:itself)
      methods.find { _1.owner == receiver.singleton_class }&.parameters || methods.first.parameters
    end

    def spoiled_array(items)
      return spoiled_item(items) if chance(0.7)

      pick([[], items.drop(1), items + items.last(1), items.reverse])
    end

    def spoiled_item(items)
      place = pick([*items.each_index])
      items.map.with_index { |item, index| index == place ? spoiled(item) : item }
    end

    def spoiled_tensor(given)
      case pick(%i[dtype shape values values anything])
      when :dtype then filled(given.shape, pick(COMMON + %i[half bfloat16 uint8 complex64]))
      when :shape then filled(sizes(given.shape.size), given.dtype)
      when :values then with_odd_value(given)
      else tensor
      end
    end

    def with_odd_value(given)
      values = spoiled_item([given.value].flatten)
      range = {int32: -(2**31)..((2**31) - 1), uint8: 0..255}[given.dtype]
      values = values.map { _1.clamp(range) } if range
      Tf.constant(values, dtype: given.dtype, shape: given.shape)
    end
  end
end
