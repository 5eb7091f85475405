# frozen_string_literal: true

require_relative "../state/module"
require_relative "../state/checkpoint"
require_relative "../state/checkpoint_manager"
require_relative "../state/saved_model"
require_relative "../transforms/train"
