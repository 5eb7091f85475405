# frozen_string_literal: true

require_relative "hdf5_layout"
require_relative "layer_folders"
require_relative "leftovers"
require_relative "listed_layout"
require_relative "vocabularies"

module TensorFlow
  module Keras
    module Saving
      # Where Keras keeps each weight in an HDF5 file: by its place in the folder of its layer.
      class WeightsFile
        OPTIMIZER = "optimizer/"

        # An archive's weights follow the layers of its config. An earlier Keras may have listed
        # them in another order, or with some that lie before the model's inputs.
        def self.note_order(model, layers)
          state = State.of(model)
          state.extras[:listed_layers] = layers unless layers == state.direct_layers
        end

        # They also follow its class names, which a program's own classes need not have.
        def self.note_class_name(layer, name)
          State.of(layer).extras[:listed_class] = name.to_s.split(">").last
        end

        def self.optimizer_path(index) = "#{OPTIMIZER}vars/#{index}"

        # As `load`, in the layout that the file has.
        def self.load(model, file)
          weights = new(model)
          in_one_list = ListedLayout.serves?(file, weights.by_path.keys)
          (in_one_list ? new(model, in_one_list:) : weights).load(file)
        ensure
          file.close
        end

        # The model and each layer within it, by path.
        attr_reader :layers

        # `as_listed:` is for the file that the model has just been made from, and `in_one_list:`
        # for one in the ListedLayout.
        def initialize(model, as_listed: false, in_one_list: false)
          @model = model
          @as_listed = as_listed
          @in_one_list = in_one_list
          @weights = {} # By path.
          @layers = {} # By path.
          @others = {} # Metrics and optimizers in instance variables, by path.
          @seen = {}.compare_by_identity
          add(model, [])
        end

        # The model's weights, by path.
        def by_path = @weights

        # What to write, in turn. The values are those of one moment, and are not copied.
        def pieces(optimizer)
          variables = optimizer ? @weights.merge(optimizer_variables(optimizer)) : @weights
          tensors = at_one_moment { variables.transform_values(&:read_value) }
          Hdf5Layout.new(tensors, @model.name).pieces
        end

        # Assigns all the weights or none. Closes the file.
        def load(file)
          values = checked(file, nil).map { |path, weight| [weight, file.read(path, weight.dtype)] }
          at_one_moment { values.each { |weight, value| weight.assign(value) } }
        ensure
          file.close
        end

        # The same for a model that nobody else has yet, and its optimizer. One weight at a time
        # takes less memory.
        def fill(file)
          weights = checked(file, @model.optimizer)
          Dispatch::Scope.eagerly do
            weights.each { |path, weight| weight.assign(file.read(path, weight.dtype)) }
          end
          @layers.each_value { |layer| forget_notes(State.of(layer).extras) }
        ensure
          file.close
        end

        private

        def forget_notes(extras) = %i[listed_layers listed_class].each { extras.delete(_1) }

        def at_one_moment(&) = Concurrency::Exclusive.run { Dispatch::Scope.eagerly(&) }

        def add(layer, path)
          return if @seen.key?(layer)

          @seen[layer] = true
          return @others[path.join("/")] = layer unless layer.is_a?(Layer)

          @layers[path.join("/")] = layer
          state = State.of(layer)
          add_weights(state, path)
          @weights.merge!(Vocabularies.weights(layer, path.join("/")))
          folders = LayerFolders.new(layer, as_listed: @as_listed)
          pairs = @in_one_list ? folders.earlier_pairs : folders.pairs
          pairs.each { |folder, child| add(child, [*path, folder]) }
        end

        def add_weights(state, path)
          folder_of = state.declaration.weight_folder
          by_folder = state.direct_weights.group_by { |weight| folder_of&.call(weight.name) }
          by_folder.each do |folder, weights|
            trainable, others = weights.partition(&:trainable?)
            (trainable + others).each_with_index do |weight, index|
              @weights[[*path, *folder, "vars", index].join("/")] = weight
            end
          end
        end

        # By path, with the slots for these weights.
        def optimizer_variables(optimizer, weights = @model.trainable_weights)
          variables = State.of(optimizer).variables_for(weights)
          variables.each_index.to_h { |at| [self.class.optimizer_path(at), variables[at]] }
        end

        # The variables to load, by path, once everything has been found to fit.
        def checked(file, optimizer)
          @weights.each { |path, weight| check_shape(file.shape(path), path, weight) }
          of_optimizer, of_layers = file.paths.partition { |path| path.start_with?(OPTIMIZER) }
          used = @weights.keys.flat_map { |path| [path, RenamedPaths.renamed(path)] }
          Leftovers.new(@layers, @others, whole: @as_listed).check(of_layers - used)
          return @weights unless optimizer && of_optimizer.any?

          @weights.merge(fitting_variables(file, optimizer, of_optimizer.size))
        end

        def check_shape(shape, path, weight)
          return if shape == weight.shape

          raise InvalidArgumentError, "#{weight.name} has shape #{weight.shape}, " \
                                      "and the file has #{shape || "nothing"} at #{path}"
        end

        # The optimizer's variables by path, if the file has exactly those.
        def fitting_variables(file, optimizer, stored_count)
          has_slots = stored_count > 2 # The first two are its step count and its rate.
          variables = optimizer_variables(optimizer, has_slots ? @model.trainable_weights : [])
          fits = variables.all? { |path, variable| file.shape(path) == variable.shape }
          return variables if fits && variables.size == stored_count

          warn "The optimizer of #{@model.name} starts afresh: the #{stored_count} variables " \
               "that the file has for it do not fit its #{variables.size}"
          {}
        end
      end
    end
  end
end
