# frozen_string_literal: true

module TensorFlow
  module Keras
    class Declaration
      # The words of a `Declaration.write` block.
      class Writer
        def initialize(declaration)
          @declaration = declaration
        end

        # Settings that may go by name, or by position in this order. Each has a check; see Checks.
        # Their defaults are those of the class's `initialize`.
        def settings(**checks)
          keyword_settings(**checks)
          @declaration.positional |= checks.keys
        end

        # Settings that go by name only.
        def keyword_settings(**checks) = @declaration.checks = @declaration.checks.merge(checks)

        # The settings that may go by position, where their order is not that of their declaration.
        def by_position(*names) = @declaration.positional = names

        # Options of Keras that work here only at these values.
        def fixed(**values) = @declaration.fixed = @declaration.fixed.merge(values)

        # Settings that came after the class's first release, and are nil or false by default. While
        # they are, a config leaves them out, as do the objects that an earlier release stored.
        def omitted_when_off(*names) = @declaration.omitted_when_off += names

        # Options of Keras that change nothing here.
        def ignored(*names) = @declaration.ignored += names

        # Neither a name nor a file can ask for this class. Its subclasses are not affected.
        def unlisted = @declaration.unlisted = true

        # Further names for this class, such as "mse".
        def short_names(*names) = @declaration.short_names = names

        # The subclass of State that its objects have.
        def state_class(klass) = @declaration.state_class = klass

        # It wraps a user's block, so nothing is known of what it computes.
        def runs_user_code = @declaration.runs_user_code = true

        # For a layer: the rank of its input with the batch, as an Integer or a Range. `layout`
        # names the axes in the error for any other rank.
        def input_rank(ranks, layout)
          @declaration.input_ranks = ranks.is_a?(Range) ? ranks : ranks..ranks
          @declaration.input_layout = layout
        end

        # For a layer: outside any other layer, a call that does not say `training:` is training.
        def trains_when_called_alone = @declaration.trains_when_called_alone = true

        # For a layer: XLA gives the same results, and makes a training step no slower.
        def suits_xla = @declaration.suits_xla = true

        # For a layer: a trace must know the size of its input's second axis, or it would fail or
        # compute something else. A block takes the layer, and tells.
        def needs_known_length(&block) = @declaration.needs_known_length = block || proc { true }

        # For a layer: `compute_mask` gives its output a mask, by default that of its input.
        def passes_masks = @declaration.passes_masks = true

        # For a layer whose weights Python keeps in inner layers: the block takes a weight's name,
        # and gives its folder within the layer's own in a weights file.
        def weight_folder(&block) = @declaration.weight_folder = block

        # For a layer around others: the block takes it, one of those and that one's usual name in
        # a weights file. It gives that one's folder within the layer's own, or nil for the usual.
        def layer_folder(&block) = @declaration.layer_folder = block

        # For a layer whose input has more than a batch and channels around its spatial axes.
        def spatial_axes(count) = @declaration.spatial_axes = count

        # For a layer with several inputs: their names in `call`, by which they may be passed too.
        # `build` then gets the shape of each, and not only that of the first.
        def named_inputs(*names) = @declaration.named_inputs = names

        # For a recurrent layer or cell: the class with its maths, such as a RecurrentCell.
        def cell(klass) = @declaration.cell = klass

        # For a metric that is the mean of a loss: that class. The two have the same short names.
        def mean_of(loss)
          @declaration.mean_of = loss
          @declaration.short_names = Declaration.own(loss)&.short_names || []
        end

        # For a metric: "max" if more is better and "min" if less is, or a block that takes the
        # metric and tells.
        def best_mode(mode = nil, &block) = @declaration.best_mode = block || ->(_metric) { mode }

        # For a loss: the labels that make sense, as a Range and in words.
        def labels(range, words)
          @declaration.label_range = range
          @declaration.label_words = words
        end
      end
    end
  end
end
