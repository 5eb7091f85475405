# frozen_string_literal: true

require_relative "composites"

module Sweep
  # What prepares a model's input: lookup tables, Example records and random changes to images.
  module Features
    LOOKUP = Tf::Lookup

    class << self
      def all = tables + examples + images

      def tables
        %i[StaticHashTable StaticVocabularyTable].product(%i[pairs file]).map do |table, source|
          Recipe.new("#{LOOKUP}::#{table} (#{source})") { extend(Features).table_call(table, source) }
        end
      end

      def examples
        %i[parse_example parse_single_example].product(Tf::IO.constants.grep(/Feature\z/).sort).map do |name, kind|
          Recipe.new("#{Tf::IO}.#{name} (#{kind})") { extend(Features).example_call(name, kind) }
        end
      end

      def images
        Tf::Image.singleton_methods.grep(/random/).sort.map do |name|
          Recipe.new("#{Tf::Image}.#{name} (near misses)") { extend(Features).image_call(name) }
        end
      end

      # The runner has put the process in a folder of its own.
      def write_vocabulary(lines) = "vocabulary.txt".tap { File.binwrite(_1, lines.join("\n")) }
    end

    def table_call(name, source)
      dtype = pick(%i[string int64])
      initializer = source == :pairs ? pairs(dtype) : text_file(dtype)
      table = Call.new(LOOKUP.const_get(name), :new, initializer, maybe_spoiled(1))
      extend(Composites)
      table.and(:lookup, pick([maybe_spoiled(filled(shape, dtype)), ragged(dtype), sparse(dtype)]))
    end

    def example_call(name, kind)
      dtype = pick(%i[float int64 string])
      item = {float: 1.5, int64: 1, string: "a"}.fetch(dtype)
      shape = pick([[], [1], [2], [2, 1]])
      default_value = kind == :FixedLenFeature ? [item] * shape.reduce(1, :*) : item
      feature = call(Tf::IO.const_get(kind), :new, shape:, dtype:, default_value:, value_key: "a", partitions: [])
      feature.keywords[:allow_missing] = true if kind == :FixedLenSequenceFeature
      records = some(name == :parse_example ? 0..3 : 1..1) { record(item) }
      serialized = Tf.constant(name == :parse_example ? records : records.first, dtype: :string)
      call(Tf::IO, name, serialized:, features: {a: feature}, example_names: filled(serialized.shape, :string))
    end

    def image_call(name)
      image = filled([*sizes(pick([2, 2, 3])), pick([1, 3, 3, 3, 4])], pick(%i[float uint8]))
      call(Tf::Image, name, image:, value: image, size: image.shape.map { [_1, 2].min },
                            min_jpeg_quality: 10, max_jpeg_quality: 90)
    end

    private

    def pairs(dtype)
      keys = Tf.constant(dtype == :string ? %w[a b] : [1, 2], dtype:)
      call(LOOKUP::KeyValueTensorInitializer, :new, keys:, values: filled([2], :int64), key_dtype: dtype)
    end

    def text_file(dtype)
      filename = Call.new(Features, :write_vocabulary, maybe_spoiled(%W[1\t4 2\t5 3\t6]))
      call(LOOKUP::TextFileInitializer, :new, filename:, key_dtype: dtype, key_index: pick([0, -2]),
                                              value_dtype: :int64, value_index: pick([1, -1]), delimiter: "\t")
    end

    # Some lack the feature, and some have a byte changed or their end cut off.
    def record(item)
      bytes = Tf::IO.serialize_example(pick(%i[a a a b]) => [item] * pick([1, 2, 2, 4])).b
      place = pick([*0...bytes.size])
      bytes.setbyte(place, pick([0, 1, 127, 128, 255])) if chance(0.15)
      chance(0.05) ? bytes[0, place] : bytes
    end
  end
end
