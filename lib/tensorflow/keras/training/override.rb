# frozen_string_literal: true

require_relative "../parameters"
require_relative "own_step"

module TensorFlow
  module Keras
    module Training
      # A subclass's `compute_loss` or `compute_metrics`.
      #
      # A class written for version 1 may use those names for purposes of its own. So a method
      # counts only if it is public, and its parameters have Keras's names. Version 1 refused
      # any public `compute_loss`, so only that one may leave some out.
      class Override
        PARAMETERS = {
          compute_loss: %i[x y y_pred sample_weight training],
          compute_metrics: %i[x y y_pred sample_weight]
        }.freeze
        REQUIRED = {compute_loss: %i[x y y_pred], **PARAMETERS.slice(:compute_metrics)}.freeze
        USUAL_FORM = "(x, y, y_pred, sample_weight)"

        class << self
          # nil if the model has none.
          def of(model, name) = namesake(model, name)&.then { |found| found if found.fits? }
          def used_by?(model) = PARAMETERS.each_key.any? { |name| of(model, name) }

          # Tells of a method that looks like an override, and that `fit` would not call.
          def check(model)
            loss, metrics = PARAMETERS.keys.map { |name| namesake(model, name) }
            if loss && !loss.fits? && !OwnStep.of(model, :train_step)
              Backend.invalid!("fit calls compute_loss, so its parameters must be #{USUAL_FORM}; " \
                               "make it private if it serves another purpose")
            end
            return unless metrics&.near_miss?

            warn "#{model.name}: fit calls compute_metrics only if its parameters are #{USUAL_FORM}"
          end

          private

          def namesake(model, name)
            return unless model.respond_to?(name)

            method = Kernel.instance_method(:method).bind_call(model, name)
            new(method, name) unless method.owner == Model
          end
        end

        def initialize(method, name)
          @method = method
          @offered = PARAMETERS.fetch(name)
          @required = REQUIRED.fetch(name)
        end

        def fits?
          in_order = names(:req, :opt).zip(@offered).all? do |own, usual|
            own == :_ || own.to_s.delete_prefix("_") == usual.to_s
          end
          in_order && (names(:keyreq) - @offered).empty? && (@required - taken).empty?
        end

        def near_miss? = !fits? && @method.parameters.size >= 3

        # Passes each value in the way that the method takes it.
        def call(**values)
          if values[:sample_weight] && !taken.include?(:sample_weight)
            Backend.invalid!("#{@method.name} takes no sample_weight, so the weights would be lost")
          end

          @method.call(*values.values_at(*by_position), **values.slice(*by_name))
        end

        private

        def names(*kinds) = Parameters.names(@method, *kinds)
        def taken = by_position + by_name
        def keywords = names(:key, :keyreq)

        def by_position
          return @offered.first(names(:req, :opt).size) if names(:rest).empty?

          @offered.take_while { |name| name != :training && !keywords.include?(name) }
        end

        def by_name = (names(:keyrest).empty? ? @offered & keywords : @offered) - by_position
      end
    end
  end
end
