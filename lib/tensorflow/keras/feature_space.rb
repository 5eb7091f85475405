# frozen_string_literal: true

require_relative "layers"
require_relative "record_source"
require_relative "feature_space/adapted"
require_relative "feature_space/encoders"
require_relative "feature_space/kinds"
require_relative "feature_space/learning"
require_relative "feature_space/space_state"
require_relative "feature_space/survey"

module TensorFlow
  module Keras
    # Turns raw records into numbers. As the first layer of a model it is saved and exported with
    # it, so that training and serving take the same input. An empty number becomes the adapted
    # mean, and an empty or unseen category is out of vocabulary.
    #
    # @example
    #   space = Tf::Keras::FeatureSpace.new(age: :float_normalized, plan: :string_categorical)
    #   space.adapt([{age: 20, plan: "pro"}, {age: 40, plan: "free"}])
    #   space.call([{age: 50, plan: :pro}]) # => [[2.0, 0.0, 1.0, 0.0]]
    #   space.call([{age: nil, plan: "new"}]) # => [[0.0, 1.0, 0.0, 0.0]]
    class FeatureSpace < Layer
      OPTIONS = %i[output_mode crosses crossing_dim hashing_dim num_discretization_bins name
                   trainable].freeze
      private_constant :OPTIONS

      Declaration.write(self) do
        state_class SpaceState
        some = lambda do |value, checks|
          fits = value.is_a?(Hash) && value.any?
          fits ? value : checks.refuse(value, "a Hash of names and kinds")
        end
        settings features: some, output_mode: %w[concat dict], crosses: :any,
                 crossing_dim: :count, hashing_dim: :count, num_discretization_bins: :count
      end

      class << self
        # @api private
        # Without a Hash of features, the keywords that are no options are the features.
        def new(*arguments, **options)
          return super if arguments.any? || options[:features].is_a?(Hash)

          features = options.select { |key, value| !OPTIONS.include?(key) || Kinds.kind?(value) }
          super(features, **options.except(*features.keys))
        end

        # A space with a kind for each column of the records, which is still to be adapted. It
        # leaves out `label:`, the columns in `except:`, ids, and columns that are constant or hold
        # such things as Times. `inspect` says which and why. It also takes the options of `new`.
        #
        # @example
        #   users = [{id: 1, age: 20, paid: true}, {id: 2, age: 40, paid: false}]
        #   Tf::Keras::FeatureSpace.infer(users, label: :paid).features.keys # => ["age"]
        def infer(records, label: nil, except: [], **options)
          source = RecordSource.new(records, label)
          Backend.invalid!("the dataset never ends; take a part of it") if source.endless?
          kinds, reasons = Survey.choose(source, Array(except).map(&:to_s))
          if kinds.empty?
            found = reasons.map { |name, reason| "; #{name}: #{reason}" }.join
            Backend.invalid!("the records have nothing that can be a feature#{found}")
          end

          new(kinds, **options).tap { |space| State.of(space).left_out = reasons }
        end

        # Makes one from what `get_config` gave.
        def from_config(config)
          unless config.key?("adapted")
            raise UnimplementedError, "this FeatureSpace is Python's; export a SavedModel there"
          end

          space = super(config.except("adapted"))
          State.of(space).install(config["adapted"]) if config["adapted"]
          space
        end

        # A feature that is a number as it is.
        def float = {kind: :float}

        # A feature that is a number, less the mean and over the standard deviation.
        def float_normalized = {kind: :float_normalized}

        # A feature that is a number, times `scale` plus `offset`.
        def float_rescaled(scale: 1.0, offset: 0.0) = {kind: :float_rescaled, scale:, offset:}

        # A feature that is the bin of a number. Without boundaries, the bins are of one size.
        def float_discretized(num_bins: nil, bin_boundaries: nil, output_mode: :one_hot)
          {kind: :float_discretized, num_bins:, bin_boundaries:, output_mode:}
        end

        # A feature that is one of the Integers that `adapt` finds.
        def integer_categorical(max_tokens: nil, num_oov_indices: 1, output_mode: :one_hot)
          {kind: :integer_categorical, max_tokens:, num_oov_indices:, output_mode:}
        end

        # A feature that is one of the Strings, Symbols or booleans that `adapt` finds.
        def string_categorical(max_tokens: nil, num_oov_indices: 1, output_mode: :one_hot)
          {kind: :string_categorical, max_tokens:, num_oov_indices:, output_mode:}
        end

        # A feature that is the bucket of an Integer's hash.
        def integer_hashed(num_bins: nil, output_mode: :one_hot)
          {kind: :integer_hashed, num_bins:, output_mode:}
        end

        # A feature that is the bucket of a String's hash.
        def string_hashed(num_bins: nil, output_mode: :one_hot)
          {kind: :string_hashed, num_bins:, output_mode:}
        end

        # A feature that is the words of a text, as `:multi_hot`, `:count` or `:tf_idf`.
        def text(max_tokens: 10_000, ngrams: nil, output_mode: :multi_hot)
          {kind: :text, max_tokens:, ngrams:, output_mode:}
        end

        # An entry of `crosses:` with options of its own.
        def cross(feature_names, crossing_dim:, output_mode: :one_hot)
          {feature_names:, crossing_dim:, output_mode:}
        end
      end

      # `features` has the kind of each, by name, and may be given as keywords. `crosses:` lists
      # Arrays of names whose combinations are features too.
      def initialize(features, output_mode: "concat", crosses: nil, crossing_dim: 32,
                     hashing_dim: 32, num_discretization_bins: 32, **options)
        super(features:, output_mode:, crosses:, crossing_dim:, hashing_dim:,
              num_discretization_bins:, **options)
        State.of(self).start
      end

      # The kind and the options of each feature, by name.
      def features = State.of(self)[:features].dup

      # "concat" for one tensor, or "dict" for a Hash with one for each feature and cross.
      def output_mode = State.of(self)[:output_mode]

      # The names and the options of each cross.
      def crosses = State.of(self)[:crosses].dup

      # How many buckets a cross has, unless it says so itself.
      def crossing_dim = State.of(self)[:crossing_dim]

      # How many buckets a hashed feature has, unless it says so itself.
      def hashing_dim = State.of(self)[:hashing_dim]

      # How many bins a discretized feature has, unless it says so itself.
      def num_discretization_bins = State.of(self)[:num_discretization_bins]

      # Learns means, bins and vocabularies in one pass over records, a relation, a Hash of columns
      # or a dataset. Returns the space.
      def adapt(records)
        source = RecordSource.new(records)
        Backend.invalid!("the dataset never ends; take a part of it") if source.endless?
        State.of(self).adapt(source)
        self
      end

      # An Input for each feature, by Symbol, for a functional model to start from.
      def get_inputs = (State.of(self).extras[:inputs] ||= State.of(self).new_inputs).dup

      # What it gives for `get_inputs`.
      def get_encoded_features = State.of(self).extras[:encoded] ||= call(get_inputs)

      # Takes records or a Hash of columns. Gives `[batch, width]`, with the features in the order
      # of their names and then the crosses.
      def call(inputs)
        pieces = State.of(self).adapted.pieces(inputs)
        return Tf.concat(pieces.values.flatten(1), 1) if output_mode == "concat"

        pieces.to_h { |name, own| [name.to_sym, own.one? ? own.first : Tf.concat(own, 1)] }
      end

      # Its settings, and what `adapt` has learned.
      def get_config = super.merge("adapted" => State.of(self).extras[:learned]&.learned)

      # A line for each feature, and for each column that `infer` left out.
      def inspect
        state = State.of(self)
        lines = ["#{self.class} #{name.inspect}#{" not adapted" unless state.adapted?}"]
        features.each { |key, feature| lines << "#{key}: #{feature[:kind]}" }
        crosses.each { |cross| lines << "#{cross[:feature_names].join(" x ")}: cross" }
        state.left_out&.each { |key, reason| lines << "#{key}: left out (#{reason})" }
        "#<#{lines.join("\n  ")}>"
      end
    end
  end
end
