# frozen_string_literal: true

module TensorFlow
  class Model
    # A Hash with String keys that also looks up by Symbol.
    class Outputs < Hash
      def [](key) = super(plain(key))
      def key?(key) = super(plain(key))
      alias has_key? key?
      alias include? key?
      alias member? key?

      def fetch(key, ...) = super(plain(key), ...)
      def dig(key, ...) = super(plain(key), ...)
      def values_at(*keys) = super(*keys.map { plain(_1) })
      def fetch_values(*keys, &) = super(*keys.map { plain(_1) }, &)
      def slice(*keys) = super(*keys.map { plain(_1) })
      def deconstruct_keys(_keys) = transform_keys(&:to_sym)

      private

      def plain(key) = key.is_a?(Symbol) ? key.name : key
    end
  end
end
