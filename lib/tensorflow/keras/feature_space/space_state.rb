# frozen_string_literal: true

module TensorFlow
  module Keras
    class FeatureSpace < Layer
      # All that Keras keeps about a FeatureSpace.
      class SpaceState < LayerState
        # A named spec for each feature.
        attr_reader :specs
        # After `infer`, why each other column is no feature. Otherwise nil.
        attr_accessor :left_out

        # Ends the constructor.
        def start
          features = settings[:features] = self[:features].to_h do |name, given|
            [name.to_s, Kinds.feature(name, given, settings)]
          end
          settings[:crosses] = Array(self[:crosses]).map do |given|
            Kinds.cross(given, features, self[:crossing_dim])
          end
          refuse_numbers if self[:output_mode] == "concat"
          @specs = features.map { |name, one| TensorSpec.new([nil, 1], Kinds.dtype(one), name:) }
          install({}) if features.each_value.all? { |one| one[:kind].end_with?("hashed") }
        end

        def adapted? = extras.key?(:learned)

        def adapted
          extras[:learned] ||
            raise(FailedPreconditionError, "#{owner.name} is not adapted; call its adapt first")
        end

        def adapt(source)
          learners = self[:features].to_h { |name, one| [name, Learning.start(name, one)] }.compact
          Dispatch::Scope.eagerly do
            source.each do |table|
              columns = RecordSource.tensors(table, @specs)
              learners.each { |name, learner| learner.add(columns[name.to_sym], table) }
            end
          end
          install(learners.transform_values(&:result))
        end

        def install(learned)
          fresh = Dispatch::Scope.eagerly { Adapted.new(self[:features], self[:crosses], learned) }
          changed = adapted.renumbered_in(learned) if adapted? && output
          if changed
            raise FailedPreconditionError, "#{owner.name} is part of a model, and these records " \
                                           "would change the width of #{changed} or the order " \
                                           "of its categories; make a new one"
          end

          extras[:learned] = fresh
        end

        # New Inputs, by Symbol.
        def new_inputs
          @specs.to_h { [_1.name.to_sym, Keras.input([1], dtype: _1.dtype, name: _1.name)] }
        end

        def accept_input(given)
          return RecordSource.read(given, @specs) if RecordSource.any?(given)

          Backend.invalid!("a FeatureSpace takes records or a Hash of columns, " \
                           "got #{Backend.brief(given)}")
        end

        private

        def refuse_numbers
          return if (self[:features].values + self[:crosses]).none? { _1[:output_mode] == "int" }

          Backend.invalid!("a feature with output_mode: :int needs a space with output_mode: :dict")
        end
      end
      private_constant :SpaceState
    end
  end
end
