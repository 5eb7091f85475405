# frozen_string_literal: true

module TensorFlow
  class Model
    # Turns the outputs for some records into a Hash of plain values for each.
    module Answers
      # How many records one run of a model takes.
      BATCH = 256

      class << self
        # `outputs` has tensors by name, for the records of `table`, of which it read `names`.
        def of(outputs, table, names)
          answers = Array.new(table.size) { Outputs.new }
          outputs.each do |name, tensor|
            rows(name, tensor, answers.size).each_with_index do |value, place|
              refuse_gap(name, table, names, place) if nan?(value)
              answers[place][name] = value
            end
          end
          answers
        end

        private

        def rows(name, tensor, count)
          shape = tensor.shape
          unless shape.first == count
            raise InvalidArgumentError, "the output #{name} has shape #{shape}, and not a row " \
                                        "for each of #{count} records; use predict"
          end

          shape.size == 2 && shape.last == 1 ? tensor.to_a.map(&:first) : tensor.to_a
        end

        def nan?(value)
          value.is_a?(Array) ? value.any? { nan?(_1) } : value.is_a?(Float) && value.nan?
        end

        def refuse_gap(output, table, names, place)
          empty = names.find do |name|
            [table.values(name)[place]].flatten.any? { Dispatch::Records::Values.gap?(_1) }
          end
          return unless empty

          raise InvalidArgumentError, "#{empty} of record #{table.first + place} has no value, " \
                                      "and the model does not fill it in: #{output} is NaN"
        end
      end
    end
    private_constant :Answers
  end
end
