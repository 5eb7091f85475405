# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # Walks a structure with each ragged or sparse tensor, and each spec of one, kept whole.
    # Structure itself goes on to their components. That suits whatever only passes tensors along,
    # but not what slices, stacks or converts them.
    module Composites
      # Stands for an item where Structure must not look inside it.
      LEAF = Object.new.extend(Structure::TensorLike).freeze

      class << self
        def composite?(object) = object.is_a?(Structure::Composite)
        def any?(structure) = flatten(structure).any?(Structure::Composite)

        # A dense, ragged or sparse spec in a few words, as "ragged int32[2, nil]".
        def describe(spec)
          kind = "#{spec.kind} " if composite?(spec)
          "#{kind}#{spec.dtype}#{spec.shape || " of any shape"}"
        end

        # The same structure, with each leaf and each composite replaced by the block's result.
        def map(structure, depth = 0, &)
          Structure.check_depth(depth)
          kind = Structure::Kinds.of(structure)
          return yield structure if kind.nil? || kind.equal?(Structure::Kinds::Composites)

          kind.map(structure) { |item| map(item, depth + 1, &) }
        end

        # The same containers, in which Structure finds one leaf for each composite.
        def outline(structure) = map(structure) { LEAF }

        def flatten(structure) = flatten_like(structure, structure)
        def pack(structure, items) = Structure.pack(outline(structure), items)
        def flatten_like(model, structure) = Structure.flatten_like(outline(model), structure)

        # The values as the specs convert them, or nil if the two are not built alike.
        def convert(specs, values)
          items = flatten_like(specs, values)
          items && pack(specs, flatten(specs).zip(items).map { |spec, item| spec.convert(item) })
        end

        # The structure, whose composites claim no more of their shapes than holds for the other's
        # too.
        def widen(structure, other)
          counterparts = flatten_like(structure, other) or return structure
          map(structure) do |item|
            counterpart = counterparts.shift
            next item unless composite?(item) && composite?(counterpart)

            item.type_spec.covering(counterpart.type_spec).with_components(item.components)
          end
        end

        # Yields the sources with its values in place of each composite. The block gives their
        # gradients, which get the places of those values.
        def differentiate(sources)
          gradients = yield map(sources) { |item| composite?(item) ? item.elements : item }
          results = flatten(sources).zip(flatten_like(sources, gradients)).map do |item, gradient|
            gradient && composite?(item) ? item.with_elements(gradient) : gradient
          end
          pack(sources, results)
        end
      end
    end
  end
end
