# frozen_string_literal: true

require_relative "inputs"

module Sweep
  # Each target turns a seed into one call: [receiver, method, arguments, keywords].
  RawOp = Struct.new(:name) do
    # Stateless ops, and those on variables and random numbers. The rest write files, open ports or wait,
    # and a loop whose condition always holds is right not to end.
    def self.all
      names = Tf::RawOps.singleton_methods - %i[describe methods singleton_methods stateless_while]
      names.sort.filter_map do |name|
        op = Tf::RawOps.describe(name)
        harmless = op.name.match?(/\AResource|Variable|Random|\AStateful.*(Normal|Uniform)|Sampler|Rng/)
        new(name) if !op.stateful? || harmless
      end
    end

    def call_for(seed)
      inputs = Inputs.new(seed)
      op = Tf::RawOps.describe(name)
      implied = op.inputs.flat_map { |input| [input.dtype, input.length_attr] }
      choices = op.attrs.to_h { |attr| [attr.name.name, choose(attr, inputs, implied)] }.compact
      keywords = op.inputs.to_h { |input| [input.name, value(input, choices, inputs)] }
      [Tf::RawOps, name, [], keywords.merge(choices.except(*implied).transform_keys(&:to_sym))]
    end

    def choose(attr, inputs, implied)
      return inputs.pick([0, 1, 1, 2, 2, 3]) if implied.include?(attr.name.name) && attr.type == "int"

      inputs.attr(attr.type, attr.allowed) if attr.required || implied.include?(attr.name.name) || inputs.chance(0.25)
    end

    def value(input, choices, inputs)
      dtype = inputs.chance(0.01) ? inputs.dtype : choices.fetch(input.dtype, input.dtype)
      dtype = [dtype] * choices[input.length_attr] if input.length_attr && !dtype.is_a?(Array)
      dtype.is_a?(Array) ? dtype.map { inputs.tensor(_1) } : inputs.tensor(dtype)
    end
  end

  NAMESPACES = %i[Audio Bitwise IO Image Linalg Math NN Random Signal Strings].freeze
  # These take no tensors, or change the process.
  SKIPPED = %i[configure device devices ffi_lib ffi_lib= library_path library_version load_device_plugin load_op_library
               function custom_gradient].freeze

  PublicFunction = Struct.new(:owner, :function, :traced) do
    def self.all
      targets = [Tf, *NAMESPACES.map { Tf.const_get(_1) }].flat_map do |owner|
        functions = (owner.singleton_methods - SKIPPED - %i[const_get constants]).sort
        functions.product([false, true]).map { |function, traced| new(owner, function, traced) }
      end
      targets.reject(&:alias?)
    end

    def alias? = owner.method(function).source_location.first.end_with?("aliases.rb")
    def name = "#{owner}.#{function}#{" (traced)" if traced}"
    def parameters = owner.method(function).then { _1.super_method || _1 }.parameters

    def call_for(seed)
      inputs = Inputs.new(seed)
      @dtype = inputs.dtype
      arguments = parameters.flat_map do |kind, name|
        Array.new({req: 1, rest: 2}.fetch(kind, 0)) { value(name, inputs) }
      end
      keywords = parameters.filter_map do |kind, name|
        [name, value(name, inputs)] if kind == :key && inputs.chance(0.25)
      end
      traced ? [self, :trace, [arguments, keywords.to_h], {}] : [owner, function, arguments, keywords.to_h]
    end

    def trace(arguments, keywords)
      Tf.function { |*args, **options| owner.public_send(function, *args, **options) }.call(*arguments, **keywords)
    end

    def value(name, inputs)
      case name
      when /type\z|\Aout_idx/ then inputs.dtype
      when :padding then inputs.pick(%i[same valid])
      when /strides?\z|ksize|dilations|window_shape|rates|sizes\z/
        inputs.chance(0.5) ? inputs.integer : inputs.attr("list(int)", [])
      when /axis|axes|\Ak\z|num|size|length|depth|height|width|step|rate\z|dim/ then integers(inputs)
      when /indices|ids|shape|perm|paddings|multiples|begin_|end_/ then inputs.tensor(inputs.pick(%i[int32 int64]))
      else anything(inputs)
      end
    end

    def integers(inputs) = inputs.chance(0.7) ? inputs.integer : inputs.tensor(:int32)

    def anything(inputs)
      return inputs.tensor(@dtype) if inputs.chance(0.75)

      inputs.pick([-> { inputs.tensor }, -> { inputs.integer },
                   -> { Array.new(inputs.pick([0, 1, 2])) { inputs.tensor(@dtype) } },
                   -> { inputs.chance(0.5) }, -> { inputs.pick(Inputs::STRINGS) }]).call
    end
  end
end
