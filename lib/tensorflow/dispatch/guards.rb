module TensorFlow
  module Guards
    ANONYMOUS = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"
    def self.cover?(_) = false
  end
end
