# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Hashes strings and integers into buckets, with the same results as Keras.
      module Buckets
        # The check for `salt:`. It keeps nil, or two Integers.
        SALT = lambda do |salt, checks|
          case salt
          in nil | [Integer, Integer] then salt.dup
          in Integer then [salt, salt]
          else checks.refuse(salt, "one Integer or two")
          end
        end

        # A number is hashed as the digits of its whole part.
        def self.of(values, count, salt)
          values = Strings.as_string(Backend.cast_to(values, :int64)) unless values.dtype == :string
          return Strings.to_hash_bucket_fast(values, count) unless salt

          Strings.to_hash_bucket_strong(values, count, salt)
        end
      end
      private_constant :Buckets
    end
  end
end
