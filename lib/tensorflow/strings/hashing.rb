# frozen_string_literal: true

module TensorFlow
  # Hashing strings into buckets.
  module Strings
    class << self
      # A bucket for each string: an int64 from 0 up to, but not including, `num_buckets`. A string
      # gets the same one in every process, and in Python. Someone who chooses the strings can make
      # them collide, which `to_hash_bucket_strong` prevents.
      #
      # @example
      #   buckets = Tf::Strings.to_hash_bucket_fast(%w[cat dog cat], 1000)
      #   buckets[0].eq(buckets[2]) # => true
      def to_hash_bucket_fast(input, num_buckets) = op(:StringToHashBucketFast, input, num_buckets:)

      # Like `to_hash_bucket_fast`, with an older hash function that gives other buckets.
      def to_hash_bucket(input, num_buckets) = op(:StringToHashBucket, input, num_buckets:)

      # Like `to_hash_bucket_fast`, with a slower hash function that depends on `key`, an Array of
      # two Integers. While that is secret, collisions are hard to find.
      #
      # @example
      #   Tf::Strings.to_hash_bucket_strong(%w[cat dog], 1000, [17, 42]).shape # => [2]
      def to_hash_bucket_strong(input, num_buckets, key)
        op(:StringToHashBucketStrong, input, num_buckets:, key:)
      end
    end
  end
end
