# frozen_string_literal: true

require_relative "../library/search"
require_relative "../lite"
require_relative "../model"
require_relative "../serving/loader"
require_relative "../model_registry"
