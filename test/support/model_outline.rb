# frozen_string_literal: true

# A line of facts for each layer of a model, as test/oracle/applications.py writes it.
module ModelOutline
  SETTINGS = %w[epsilon momentum rate noise_shape activation max_value strides padding scale offset].freeze

  class << self
    def of(model) = model.layers.map { |layer| line(layer) }

    private

    def line(layer)
      config = layer.get_config
      kind = layer.class.name[/\w+\z/]
      first = config["kernel_initializer"] || config["depthwise_initializer"] || {}
      facts = [name_of(layer, kind), kind, layer.output.shape, layer.weights.map(&:shape),
               config.values_at(*SETTINGS), first["class_name"], first.dig("config", "scale")]
      facts.flatten.compact.map { word(_1) }.join(" ")
    end

    # Python's flags are numbers.
    def word(fact)
      fact = {true => 1, false => 0}.fetch(fact, fact)
      fact.is_a?(Numeric) ? format("%.5g", fact) : fact
    end

    # The number in a default name depends on what the process made before.
    def name_of(layer, kind)
      unnumbered = layer.name.sub(/_\d+\z/, "")
      unnumbered.delete("_") == kind.downcase ? unnumbered : layer.name
    end
  end
end
