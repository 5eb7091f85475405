# frozen_string_literal: true

# The gem loads this file if Rails or Active Job came first. Otherwise, require "tensorflow/rails"
# after them.

require "active_support"
require "active_support/notifications"
require_relative "../tensorflow" unless defined?(Tf)
require_relative "rails_support/instrumentation"
require_relative "railtie" if defined?(Rails::Railtie)

ActiveSupport.on_load(:active_job) { require_relative "tensor_serializer" }
