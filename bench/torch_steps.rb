# frozen_string_literal: true

# The models of rows/steps.rb in Torch.rb.
module TorchSteps
  NN = Torch::NN

  # The last output of an LSTM, through a linear layer.
  class Recurrent < NN::Module
    def initialize
      super
      @lstm = NN::LSTM.new(32, 64, batch_first: true)
      @head = NN::Linear.new(64, 10)
    end

    def forward(x) = @head.call(@lstm.call(x).first.select(1, -1))
  end

  # Two blocks of a convolution and pooling, and a linear layer.
  class Convnet < NN::Module
    def initialize
      super
      @first = NN::Conv2d.new(1, 32, 3)
      @second = NN::Conv2d.new(32, 64, 3)
      @head = NN::Linear.new(1600, 10)
    end

    def forward(x) = @head.call(block(@second, block(@first, x)).flatten(1))
    def block(convolution, x) = NN::F.max_pool2d(Torch.relu(convolution.call(x)), 2)
  end

  # Two encoder layers over embedded tokens, averaged, and a linear layer.
  class Transformer < NN::Module
    def initialize
      super
      @embedding = NN::Embedding.new(1000, 64)
      @first, @second = Array.new(2) { NN::TransformerEncoderLayer.new(64, 4, dim_feedforward: 256, dropout: 0.0) }
      @head = NN::Linear.new(64, 10)
    end

    # It takes the tokens' positions on the first axis.
    def forward(tokens) = @head.call(@second.call(@first.call(@embedding.call(tokens))).mean(0))
  end

  def self.rows
    transformer = step(Transformer.new, Torch.randint(1000, [64, 32], dtype: :int64))
    {"lstm_step" => step(Recurrent.new, Torch.rand(32, 200, 32)),
     "convnet_step" => step(Convnet.new, Torch.rand(32, 1, 28, 28)),
     "transformer_step" => transformer, "transformer_xla" => transformer}
  end

  def self.step(model, inputs)
    optimizer = Torch::Optim::Adam.new(model.parameters)
    labels = Torch.randint(10, [32], dtype: :int64)
    lambda do
      optimizer.zero_grad
      loss = NN::F.cross_entropy(model.call(inputs), labels)
      loss.backward
      optimizer.step
      loss.item
    end
  end
end
