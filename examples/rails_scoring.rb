# frozen_string_literal: true

# A Rails app in one file that scores records in a job. MODELS holds a model `churn` of amounts and plan.
#
#   ruby -Ilib examples/rails_scoring.rb test/fixtures/models

require "rails"
require "active_job/railtie"
require "tensorflow"

# In a real app, this is config/application.rb.
class Scoring < Rails::Application
  config.eager_load = false
  config.secret_key_base = "unused" # Without one, Rails writes one into tmp/.
  config.logger = Logger.new(nil)
  config.active_job.queue_adapter = :inline

  config.tensorflow.threads = 1
  config.tensorflow.models_path = File.expand_path(ARGV.first || abort("Usage: ruby #{$PROGRAM_NAME} MODELS"))
  config.tensorflow.preload = %i[churn]
end
Scoring.initialize!

Customer = Struct.new(:amounts, :plan, :risk)
CUSTOMERS = {1 => Customer.new([0.1, 0.0, 0.0, 0.1], 2), 2 => Customer.new([0.0, 0.1, 0.1, 0.1], 1)}.freeze

# One prediction for a whole batch of records is far cheaper than one for each.
class ScoreJob < ActiveJob::Base
  def perform(ids)
    customers = CUSTOMERS.values_at(*ids)
    outputs = Tf.models[:churn].predict(amounts: customers.map(&:amounts), plan: customers.map(&:plan))
    customers.zip(outputs[:churn].to_a) { |customer, risk| customer.risk = risk }
  end
end

ActiveSupport::Notifications.subscribe("predict.tensorflow") do |event|
  puts "#{File.basename(event.payload[:path])} took #{event.duration.round(1)} ms"
end

ScoreJob.perform_later(CUSTOMERS.keys)
CUSTOMERS.each { |id, customer| puts "customer #{id}: risk #{customer.risk.round(2)}" }
