# frozen_string_literal: true

require_relative "composites"

module Sweep
  # Each step of a dataset, over rows from TensorFlow and from Ruby, and the sources that read no files.
  module Datasets
    DATASET = Tf::Data::Dataset
    # These give no dataset, or are Enumerable's.
    NO_STEPS = %i[cardinality each element_spec engine inspect flat_map].freeze
    SOURCES = %i[counter range from_records sample_from_datasets].freeze

    def self.all
      steps = (DATASET.instance_methods(false) - NO_STEPS).sort.map do |name|
        Recipe.new("#{DATASET}##{name}", %i[read]) { extend(Datasets).step_call(name) }
      end
      steps + SOURCES.map { |name| Recipe.new("#{DATASET}.#{name}", %i[read]) { extend(Datasets).source_call(name) } }
    end

    def step_call(name)
      given = {dataset: rows, bucket_boundaries: [2, 4], bucket_batch_sizes: [2, 1, 2], index: 0, padding_values: 0,
               padded_shapes: pick([[nil], [6], [6, nil], []]), element_length_func: nil}
      made = call(rows, name, DATASET.instance_method(name).parameters, **given)
      Call.new(made.receiver, name, *made.arguments, *more_arguments(name), **made.keywords, &block_for(name))
    end

    def source_call(name)
      return Call.new(DATASET, name, *some(1..3) { maybe_spoiled(pick([1, 5])) }) if name == :range

      call(DATASET, name, records: some { maybe_spoiled({a: 1, b: [1.5, 2.0], c: "x"}) }, label: :a,
                          datasets: [rows, rows], weights: [0.5, 0.5])
    end

    private

    def rows
      extend(Composites)
      case pick(%i[dense dense uneven ruby ragged sparse])
      when :dense then Call.new(DATASET, :from_tensor_slices, maybe_spoiled(filled(sizes(pick([1, 2, 2, 3])))))
      when :uneven then Call.new(DATASET, :range, 5).and(:map) { |count| Tf.range(count) }
      when :ruby then Call.new(DATASET, :from_enumerable, some(0..4) { maybe_spoiled(filled(sizes(1))) })
      when :ragged then Call.new(DATASET, :from_tensor_slices, ragged)
      else Call.new(DATASET, :from_tensor_slices, sparse)
      end
    end

    def more_arguments(name)
      return [rows] if name == :zip

      %i[enumerate prefetch repeat].include?(name) ? [maybe_spoiled(2)] : []
    end

    def block_for(name)
      count = maybe_spoiled(2)
      case name
      when :map then proc { |row| row }
      when :filter, :select, :find_all, :reject then proc { Tf.constant(count) > 1 }
      when :interleave then proc { |row| DATASET.from_tensors(row).repeat(count) }
      when :bucket_by_sequence_length then pick([proc { |row| Tf.size(row) }, proc { Tf.constant(count) }])
      end
    end
  end
end
