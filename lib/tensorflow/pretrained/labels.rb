# frozen_string_literal: true

module TensorFlow
  module Pretrained
    # The classes of a classifier, as config.json has them.
    module Labels
      # What config.json says of the head that a new one replaces.
      OF_OLD_HEAD = %w[problem_type num_labels _num_labels finetuning_task sentence_transformers
                       sbert_ce_default_activation_function].freeze
      # Names are made up before the weights can show that the count is wrong.
      UNNAMED_COUNTS = 1..1_000_000

      class << self
        # The `labels:` that a user gave, as Strings.
        def checked(given)
          if given.is_a?(Array) && given.any? && given.all? { _1 in String | Symbol | Integer }
            names = given.map { |label| -label.to_s.encode(Encoding::UTF_8) }
            return names.freeze if names.uniq == names && names.all?(&:valid_encoding?)
          end
          raise InvalidArgumentError, "labels: must be an Array of distinct names, " \
                                      "got #{given.inspect[0, 200]}"
        rescue EncodingError => e
          raise InvalidArgumentError, "labels: has a name that is no text: #{e.message}"
        end

        def read(config)
          names = config["id2label"]
          return unnamed(config["num_labels"] || 2) if names.nil?

          found = Array.new(names.size) { |number| names[number.to_s] } if names.is_a?(Hash)
          return found.map { |name| -name.to_s }.freeze if found&.any? && found&.all?

          raise DataLossError, "id2label of config.json must name each class from 0 on"
        end

        # The config with a new head of these classes. `task` is the head's name in Python.
        def write(config, names, task)
          config.except(*OF_OLD_HEAD).merge(
            "architectures" => [task],
            "id2label" => names.each_with_index.to_h { |name, number| [number.to_s, name] },
            "label2id" => names.each_with_index.to_h
          )
        end

        # What transformers' pipelines make of one row of logits.
        def scores(logits, config)
          type = config["problem_type"]
          return logits if type == "regression"
          return logits.map { sigmoid(_1) } if type == "multi_label_classification" || logits.one?

          highest = logits.max_by { |logit| logit.nan? ? Float::INFINITY : logit }
          powers = logits.map { |logit| ::Math.exp(logit - highest) }
          total = powers.sum
          powers.map { |power| power / total }
        end

        def sigmoid(logit) = 1 / (1 + ::Math.exp(-logit))

        # The places of the scores, highest first. Equal ones keep their order.
        def best_first(scores, top)
          if scores.any?(&:nan?)
            raise FailedPreconditionError, "the model gives NaN; its training may have diverged"
          end

          places = scores.each_index.sort_by { |place| [-scores[place], place] }
          top ? places.first([top, places.size].min) : places
        end

        private

        def unnamed(count)
          unless count.is_a?(Integer) && UNNAMED_COUNTS.cover?(count)
            raise DataLossError, "num_labels of config.json must be from 1 to " \
                                 "#{UNNAMED_COUNTS.end}, got #{count.inspect}"
          end

          Array.new(count) { |number| -"LABEL_#{number}" }.freeze
        end
      end
    end
    private_constant :Labels
  end
end
