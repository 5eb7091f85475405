# frozen_string_literal: true

require_relative "declaration/writer"

module TensorFlow
  module Keras
    # What a built-in class says about itself: its settings and their checks, and whatever else the
    # rest of Keras needs to know of it. A class starts from the declaration of its superclass.
    #
    #   Declaration.write(self) do
    #     settings units: :count, activation: :activation
    #     suits_xla
    #   end
    #
    # Writer has the words that such a block may use. Declarations are kept here, and not in their
    # classes, so that they take no names from a subclass.
    class Declaration
      NAMESPACE = "TensorFlow::Keras::"
      FOLDER = File.dirname(__FILE__)

      @by_class = {}.compare_by_identity

      class << self
        def write(klass, &)
          declaration = of(klass)&.dup || new
          declaration.unlisted = false
          declaration.short_names = []
          Writer.new(declaration).instance_exec(&)
          @by_class[klass] = declaration.freeze
        end

        # That of the class, or of the nearest class above it that has one.
        def of(klass)
          klass = klass.superclass until klass.nil? || @by_class.key?(klass)
          @by_class[klass]
        end

        # That of this very class, or nil.
        def own(klass) = @by_class[klass]

        # Whether the class is in Keras's namespace, where a .keras file can name it. A program may
        # put its own there too.
        def in_namespace?(klass) = klass.name.to_s.start_with?(NAMESPACE)

        # Whether the gem defines the class. A user's subclass of it is not built in.
        def built_in?(klass)
          return false unless in_namespace?(klass)

          file, = Object.const_source_location(klass.name)
          file.to_s.start_with?(FOLDER)
        end

        # Whether the gem knows all that the object computes.
        def known_maths?(object) = built_in?(object.class) && !of(object.class).runs_user_code
      end

      # Writer explains each of these.
      attr_accessor :checks, :positional, :fixed, :ignored, :unlisted, :short_names, :state_class,
                    :runs_user_code, :input_ranks, :input_layout, :suits_xla, :weight_folder,
                    :named_inputs, :cell, :best_mode, :mean_of, :label_range, :label_words,
                    :layer_folder, :spatial_axes, :trains_when_called_alone, :passes_masks,
                    :needs_known_length
      attr_writer :omitted_when_off

      def initialize
        @checks = {}
        @positional = []
        @fixed = {}
        @ignored = []
        @omitted_when_off = []
        @state_class = State
      end

      # The settings that a config leaves out while they are nil or false. Every constraint is one.
      def omitted_when_off = @omitted_when_off | checks.keys.select { checks[_1] == :constraint }
    end
    private_constant :Declaration
  end
end
