# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Works out the shapes of an EinsumDense layer's weights.
      class EinsumEquation
        LABELS = /([a-zA-Z]+)/
        # `...` stands in front of both the input and the output, behind both, or nowhere.
        FORMS = {
          none: /\A#{LABELS},#{LABELS}->#{LABELS}\z/,
          front: /\A\.{3}#{LABELS},#{LABELS}->\.{3}#{LABELS}\z/,
          behind: /\A#{LABELS}\.{3},#{LABELS}->#{LABELS}\.{3}\z/
        }.freeze

        def self.valid?(text) = text.is_a?(String) && FORMS.each_value.any? { _1.match?(text) }

        def initialize(text, input_shape, output_shape)
          @text = text
          @ellipsis, form = FORMS.find { |_, pattern| pattern.match?(text) }
          @input, @kernel, @output = form.match(text).captures.map(&:chars)
          @unlabelled = count_unlabelled(input_shape)
          @sizes = input_sizes(input_shape)
          @sizes.merge!(output_sizes(output_shape)) { |*both| shared_size(*both) }
          check_labels
        end

        def kernel_shape = @kernel.map { |label| size_of(label) }

        # How many inputs and how many outputs the kernel connects.
        def fans
          outputs, inputs = @kernel.partition { |label| @output.include?(label) }
          [inputs, outputs].map { |labels| Backend.product(labels.map { |label| size_of(label) }) }
        end

        # It broadcasts against the output, and has its own values only along these axes.
        def bias_shape(axes)
          labels = axes.chars
          refuse("has no output axes #{axes.inspect} for a bias") if (labels - @output).any?

          spanned = @output.drop_while { |label| !labels.include?(label) }
          shape = spanned.map { |label| labels.include?(label) ? size_of(label) : 1 }
          @ellipsis == :behind ? shape + ([1] * @unlabelled) : shape
        end

        private

        def count_unlabelled(shape)
          count = shape.size - @input.size if shape
          return count if count && (@ellipsis == :none ? count.zero? : count >= 0)

          refuse("does not fit an input of shape #{shape.inspect}")
        end

        def input_sizes(shape)
          @input.zip(@ellipsis == :front ? shape.drop(@unlabelled) : shape).to_h
        end

        # `shape` leaves out the batch, which has the first label unless `...` stands for it.
        def output_sizes(shape)
          labels = @ellipsis == :front && @unlabelled.positive? ? @output : @output.drop(1)
          return labels.zip(shape).to_h if labels.size == shape.size

          refuse("needs an output_shape of #{labels.size} sizes, got #{shape}")
        end

        def shared_size(label, in_input, in_output)
          sizes = [in_input, in_output].compact.uniq
          return sizes.first if sizes.size < 2

          refuse("has #{label} of size #{in_input} in the input, and #{in_output} in the output")
        end

        def check_labels
          stray = (@output - @input - @kernel) + (@kernel - @input - @output)
          refuse("uses #{stray.first} only once") if stray.any?
        end

        def size_of(label) = @sizes[label] || refuse("needs a known size for #{label}")
        def refuse(problem) = Backend.invalid!("the equation #{@text.inspect} #{problem}")
      end
      private_constant :EinsumEquation
    end
  end
end
