# frozen_string_literal: true

module TensorFlow
  module Keras
    # Where Keras keeps each weight in an HDF5 file: under its layer's class and its place among those of that class.
    class WeightsFile
      PROJECTIONS = {
        "query" => "query_dense", "key" => "key_dense", "value" => "value_dense", "attention_output" => "output_dense"
      }.freeze

      def initialize(model)
        @model = model
        @paths = {}
        @seen = {}.compare_by_identity
        add(model, [])
      end

      def bytes(optimizer)
        paths = @paths.merge(optimizer ? optimizer_paths(optimizer) : {})
        Native::Hdf5.write(Scope.eagerly { paths.map { |path, weight| [path, weight.read_value] } })
      end

      # Assigns nothing unless everything fits. An optimizer whose state is absent or of another model starts afresh.
      def load(bytes, optimizer)
        file = Native::Hdf5.new(bytes)
        @paths.each { |path, weight| check(file.shape(path), path, weight) }
        state = optimizer ? stored_state(file, optimizer) : {}
        values = @paths.merge(state).map { |path, weight| [weight, file.read(path, weight.dtype)] }
        Scope.eagerly { values.each { |weight, value| weight.assign(value) } }
      end

      private

      # The optimizer's variables by path, if the file has exactly those. The first two are its step and its rate.
      def stored_state(file, optimizer)
        state = optimizer_paths(optimizer, file.shape("optimizer/vars/2") ? @model.trainable_weights : [])
        fits = state.all? { |path, weight| file.shape(path) == weight.shape }
        fits && !file.shape("optimizer/vars/#{state.size}") ? state : {}
      end

      def optimizer_paths(optimizer, weights = @model.trainable_weights)
        optimizer.state_for(weights).each_with_index.to_h { |weight, index| ["optimizer/vars/#{index}", weight] }
      end

      def add(layer, path)
        return if @seen.key?(layer)

        @seen[layer] = true
        layer.direct_weights.group_by { |weight| holder(layer, weight) }.each do |inner, weights|
          trainable_first = weights.partition(&:trainable?).flatten(1)
          trainable_first.each_with_index { |weight, index| @paths[[*path, *inner, "vars", index].join("/")] = weight }
        end
        counts = Hash.new(-1)
        layer.direct_layers.uniq.each do |child|
          kind = Tree.snake_case(child.class)
          add(child, [*path, "layers", [kind, (counts[kind] += 1).nonzero?].compact.join("_")])
        end
      end

      # Python keeps these layers' weights in layers of their own.
      def holder(layer, weight)
        case layer
        when Layers::LSTM, Layers::GRU then "cell"
        when Layers::MultiHeadAttention then PROJECTIONS.fetch(weight.name.split("/")[-2])
        end
      end

      def check(shape, path, weight)
        return if shape == weight.shape

        raise InvalidArgumentError,
              "#{weight.name} has shape #{weight.shape}, and the file has #{shape || "nothing"} at #{path}"
      end
    end
    private_constant :WeightsFile
  end
end
