# frozen_string_literal: true

require_relative "../lite"
require_relative "../models/model"
require_relative "../models/loader"
require_relative "../models/registry"
