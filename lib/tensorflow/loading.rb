# frozen_string_literal: true

require_relative "concurrency/exclusive"

module TensorFlow
  # Loads each part of the gem at its first use, whole or not at all, so that `require` stays quick.
  #
  # A plain autoload runs on the thread that needs it, where a Timeout can cut it short and a `trap`
  # handler cannot run it at all. So a part's constants are private until it has loaded. That sends
  # `Tf::Keras` to `const_missing`, which runs the autoload as Exclusive work.
  #
  # A bare name gets past `private_constant`. Code therefore names a constant of a part that its own
  # does not need in full, as `Tf::Math`, and calls `Loading.load` before it names a private one.
  module Loading
    Part = Struct.new(:needs, :constants)
    # Each is a file in parts/.
    PARTS = {
      ops: Part.new([], %i[Audio Bitwise Image IO Linalg Math NN Random RawOps Signal Strings
                           Lookup Ragged RaggedTensor RaggedTensorSpec
                           Sparse SparseTensor SparseTensorSpec]),
      transforms: Part.new(%i[ops], %i[ConcreteFunction Function GradientTape Graph Session]),
      state: Part.new(%i[transforms], %i[Module SavedModel Train]),
      data: Part.new(%i[transforms], %i[Data]),
      models: Part.new([], %i[Model]),
      lite: Part.new(%i[models], %i[Lite]),
      registry: Part.new(%i[models], %i[ModelRegistry]),
      keras: Part.new(%i[state data models], %i[Keras]),
      pretrained: Part.new(%i[keras], %i[Pretrained]),
      distribute: Part.new(%i[transforms], %i[Distribute])
    }.freeze
    PART_OF = PARTS.flat_map { |name, part| part.constants.product([name]) }.to_h.freeze

    # What `TensorFlow` is extended with.
    module Hooks
      # @api private
      # Lists the constants that are still to load too, for completion.
      def constants(...) = super | PART_OF.keys

      # @api private
      def const_get(name, ...)
        part = PART_OF[name.to_s.partition("::").first.to_sym]
        Loading.load(part) if part
        super
      end

      private

      def const_missing(name) = PART_OF.key?(name) ? const_get(name) : super

      # After `include Tf`, every constant can be named bare.
      def included(_base) = PARTS.each_key { |part| Loading.load(part) }
    end

    @loaded = {}

    class << self
      def install
        PART_OF.each do |constant, part|
          TensorFlow.autoload(constant, File.expand_path("parts/#{part}", __dir__))
          TensorFlow.private_constant(constant)
        end
        TensorFlow.extend(Hooks)
      end

      def load(part) = once(part) { load_now(PARTS.fetch(part)) }

      # As `require`, for a library or a file that only some calls need.
      def library(feature) = once(feature) { require feature }

      private

      def once(key, &)
        return if @loaded.key?(key)

        Concurrency::Exclusive.set_up do
          yield unless @loaded.key?(key)
          @loaded[key] = true
        end
      end

      def load_now(part)
        part.needs.each { |needed| load(needed) }
        # Ruby's own const_get, which runs the autoload.
        ::Module.instance_method(:const_get).bind_call(TensorFlow, part.constants.first)
        TensorFlow.public_constant(*part.constants)
      end
    end
  end
  private_constant :Loading
end
