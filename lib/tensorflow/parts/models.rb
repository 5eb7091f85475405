# frozen_string_literal: true

require_relative "../library/search"
require_relative "../model"
require_relative "../serving/lite_source"
require_relative "../serving/loader"
