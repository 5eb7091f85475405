# frozen_string_literal: true

module TensorFlow
  class Model
    # A Hash with String keys that also looks up by Symbol. {Model#predict} gives one, and a model's
    # signatures and specs come in one too.
    #
    # @example
    #   outputs = Tf::Model::Outputs["score" => 0.9]
    #   outputs[:score] # => 0.9
    #   outputs.keys # => ["score"]
    class Outputs < Hash
      # A frozen Hash of specs or signatures.
      #
      # @api private
      def self.by_name(items) = self[items.map { |item| [item.name, item] }].freeze

      # The value for a String or a Symbol, or `nil`.
      def [](key) = super(string_key(key))

      # Whether there is a value for this String or Symbol.
      def key?(key) = super(string_key(key))
      # The same as {#key?}.
      alias has_key? key?
      # The same as {#key?}.
      alias include? key?
      # The same as {#key?}.
      alias member? key?

      # As `Hash#fetch`, by String or Symbol.
      def fetch(key, *default, &) = super(string_key(key), *default, &)

      # As `Hash#dig`, where the first key is a String or a Symbol.
      def dig(key, *rest) = super(string_key(key), *rest)

      # As `Hash#values_at`, by Strings or Symbols.
      def values_at(*keys) = super(*string_keys(keys))

      # As `Hash#fetch_values`, by Strings or Symbols.
      def fetch_values(*keys, &) = super(*string_keys(keys), &)

      # As `Hash#slice`, by Strings or Symbols. The result is a plain Hash with String keys.
      def slice(*keys) = super(*string_keys(keys))

      # Lets a pattern match the names, as Symbols.
      #
      # @example
      #   Tf::Model::Outputs["score" => 0.9] => {score:}
      #   score # => 0.9
      def deconstruct_keys(_keys) = transform_keys(&:to_sym)

      private

      def string_key(key) = key.is_a?(Symbol) ? key.name : key
      def string_keys(keys) = keys.map { |key| string_key(key) }
    end
  end
end
