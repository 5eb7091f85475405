# frozen_string_literal: true

require_relative "../dataset"
require_relative "../record_stream"

module TensorFlow
  module Data
    class Dataset # rubocop:disable Style/Documentation
      # One element for each record: a Hash of scalars with Symbol keys, or with `label:` the pair
      # of that and the label. The records are Hashes or Structs, or an Active Record relation,
      # which is read in batches. An empty number is NaN, and empty text is "".
      #
      # @example
      #   users = [{age: 31, plan: :pro, churned: false}]
      #   rows = Tf::Data::Dataset.from_records(users, label: :churned)
      #   rows.first # => [{age: 31, plan: "pro"}, false]
      def self.from_records(records, label: nil) = new(RecordStream.new(records, label))
    end
  end
end
