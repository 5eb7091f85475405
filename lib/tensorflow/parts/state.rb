# frozen_string_literal: true

require_relative "../module"
require_relative "../train/checkpoint"
require_relative "../train/checkpoint_manager"
require_relative "../saved_model"
require_relative "../saved_model/load"
require_relative "../train"
require_relative "../train/gradient_descent_optimizer"
