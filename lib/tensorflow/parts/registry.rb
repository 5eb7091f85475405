# frozen_string_literal: true

require_relative "../model_registry"
