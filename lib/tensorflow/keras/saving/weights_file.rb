# frozen_string_literal: true

require_relative "hdf5_layout"

module TensorFlow
  module Keras
    # Where Keras keeps each weight in an HDF5 file: under its layer's class and its place among those of that class.
    class WeightsFile
      PROJECTIONS = {
        "query" => "query_dense", "key" => "key_dense", "value" => "value_dense", "attention_output" => "output_dense"
      }.freeze
      OPTIMIZER = "optimizer/"
      # Python also stores what the metrics of the last epoch had counted.
      METRICS = %r{(\A|/)_?(compile_)?metrics/}

      def initialize(model)
        @model = model
        @paths = {}
        @layer_paths = {}
        @seen = {}.compare_by_identity
        add(model, [])
      end

      # What to write, in turn. The values are those of one moment, and are not copied.
      def pieces(optimizer)
        paths = @paths.merge(optimizer ? optimizer_paths(optimizer) : {})
        tensors = Concurrency::Exclusive.run { Dispatch::Scope.eagerly { paths.transform_values(&:read_value) } }
        Hdf5Layout.new(tensors).pieces
      end

      # Assigns all the weights or none. Closes the file.
      def load(file)
        values = checked(file, nil).map { |path, weight| [weight, file.read(path, weight.dtype)] }
        Concurrency::Exclusive.run { Dispatch::Scope.eagerly { values.each { |weight, value| weight.assign(value) } } }
      ensure
        file.close
      end

      # The same for a model that nobody else has yet, and its optimizer. One weight at a time takes less memory.
      def fill(file)
        weights = checked(file, @model.optimizer)
        Dispatch::Scope.eagerly { weights.each { |path, weight| weight.assign(file.read(path, weight.dtype)) } }
      ensure
        file.close
      end

      private

      # The variables to load, by path, once everything has been found to fit.
      def checked(file, optimizer)
        @paths.each { |path, weight| check(file.shape(path), path, weight) }
        stored_state, stored_weights = file.paths.partition { |path| path.start_with?(OPTIMIZER) }
        check_leftovers(stored_weights - @paths.keys)
        optimizer && stored_state.any? ? @paths.merge(fitting_state(file, optimizer, stored_state)) : @paths
      end

      # A layer with more weights than it has here would compute something else. Whole layers may be left over, as
      # when a model takes the weights of one with another head.
      def check_leftovers(paths)
        paths = paths.grep_v(METRICS).grep_v(%r{/#{OPTIMIZER}}o).sort
        surplus = paths.find { |path| @layer_paths.key?(owner_of(path)) }
        if surplus
          raise InvalidArgumentError, "#{@layer_paths[owner_of(surplus)].name} has no weight for the file's #{surplus}"
        end
        return if paths.empty?

        owners = paths.map { |path| owner_of(path) }.uniq
        warn "#{@model.name} has no layer for the file's weights at #{owners.first(8).join(", ")}, so they are left out"
      end

      # The path of the innermost layer that a weight's path goes through.
      def owner_of(path) = path[%r{\A(layers/[^/]+/)*}].chomp("/")

      # The optimizer's variables by path, if the file has exactly those. The first two are its step and its rate.
      def fitting_state(file, optimizer, stored)
        state = optimizer_paths(optimizer, stored.size > 2 ? @model.trainable_weights : [])
        return state if state.size == stored.size && state.all? { |path, weight| file.shape(path) == weight.shape }

        warn "The optimizer of #{@model.name} starts afresh: the #{stored.size} variables that the file has for it " \
             "do not fit its #{state.size}"
        {}
      end

      def optimizer_paths(optimizer, weights = @model.trainable_weights)
        optimizer.state_for(weights).each_with_index.to_h { |weight, index| ["optimizer/vars/#{index}", weight] }
      end

      def add(layer, path)
        return if @seen.key?(layer)

        @seen[layer] = true
        @layer_paths[path.join("/")] = layer
        layer.direct_weights.group_by { |weight| holder(layer, weight) }.each do |inner, weights|
          trainable_first = weights.partition(&:trainable?).flatten(1)
          trainable_first.each_with_index { |weight, index| @paths[[*path, *inner, "vars", index].join("/")] = weight }
        end
        counts = Hash.new(-1)
        layer.direct_layers.uniq.each do |child|
          kind = Tracking::Tree.snake_case(child.class)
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
