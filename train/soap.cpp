#include "train/soap.h"

#include <Eigen/Eigenvalues>

#include "autograd/ops.h"

namespace fluxgrad {
namespace {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::Map<Matrix> as_matrix(const Tensor& tensor) { return {tensor.data(), tensor.shape()[0], tensor.shape()[1]}; }

bool is_rotated(int64_t side) { return side > 1 && side <= SoapMatrix::kLongestSide; }

Tensor flattened(const Tensor& tensor) {
  return tensor.view(0, {tensor.shape()[0], tensor.size() / tensor.shape()[0]});
}

// Replaces the basis, and returns the matrix that takes coordinates from the old one to the new.
Matrix renew(const Tensor& basis, const Tensor& covariance) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(as_matrix(covariance));
  if (solver.info() != Eigen::Success) return Matrix::Identity(basis.shape()[0], basis.shape()[0]);
  const Matrix renewed = solver.eigenvectors().transpose();
  Matrix change = renewed * as_matrix(basis).transpose();
  as_matrix(basis) = renewed;
  return change;
}

// Moves a running mean toward x, and returns it.
Var follow(const Tensor& mean, Var x, double beta) {
  const Var target = variable(mean);
  assign(target, kernels::Formula::move_toward, {target, x, constant(1 - beta)});
  return target;
}

}  // namespace

SoapMatrix::Side::Side(int64_t length) : covariance({length, length}), basis(covariance.shape()) {
  as_matrix(basis).setIdentity();
}

bool SoapMatrix::applies_to(const Shape& shape) {
  return shape.size() >= 2 && (is_rotated(shape[0]) || is_rotated(element_count(shape) / shape[0]));
}

SoapMatrix::SoapMatrix(const Tensor& weights, const Tensor& mean, const Tensor& mean_square)
    : weights_(flattened(weights)), mean_(flattened(mean)), mean_square_(flattened(mean_square)) {
  if (is_rotated(weights_.shape()[0])) left_.emplace(weights_.shape()[0]);
  if (is_rotated(weights_.shape()[1])) right_.emplace(weights_.shape()[1]);
}

void SoapMatrix::record_step(const StepTerms& terms) const {
  const auto [beta1, beta2, epsilon, weight_decay] = terms.settings;
  const Var gradient = reshape(terms.gradient, weights_.shape()) * terms.gradient_scale;
  Var rotated = gradient;
  if (left_) {
    follow(left_->covariance, matmul(gradient, transpose(gradient)), beta2);
    rotated = matmul(variable(left_->basis), rotated);
  }
  if (right_) {
    follow(right_->covariance, matmul(transpose(gradient), gradient), beta2);
    rotated = matmul(rotated, transpose(variable(right_->basis)), Packing::on_the_way);
  }

  const auto share_seen = [&](double beta) { return -expm1(terms.step * std::log(beta)); };
  const Var spread = sqrt(follow(mean_square_, square(rotated), beta2));
  Var direction = follow(mean_, rotated, beta1) / multiply_add(spread, 1 / sqrt(share_seen(beta2)), epsilon);
  if (left_) direction = matmul(transpose(variable(left_->basis)), direction);
  if (right_) direction = matmul(direction, variable(right_->basis), Packing::on_the_way);

  const Var weights = variable(weights_);
  assign(weights, kernels::Formula::multiply_add,
         {direction, -terms.rate / share_seen(beta1), weights * (1 - terms.rate * weight_decay)});
}

// A mean square is the mean's square, which turns exactly, and a variance, which turns as those of independent
// coordinates would.
void SoapMatrix::refresh(int64_t steps, const kernels::AdamWSettings& settings) const {
  const auto share_seen = [steps](double beta) { return static_cast<float>(1 - std::pow(beta, steps)); };
  const float weight = share_seen(settings.beta2) / (share_seen(settings.beta1) * share_seen(settings.beta1));
  Matrix mean = as_matrix(mean_), variance = (as_matrix(mean_square_) - weight * mean.cwiseAbs2()).cwiseMax(0.0F);
  if (left_) {
    const Matrix change = renew(left_->basis, left_->covariance);
    mean = change * mean;
    variance = Matrix(change.cwiseAbs2()) * variance;
  }
  if (right_) {
    const Matrix change = renew(right_->basis, right_->covariance).transpose();
    mean = mean * change;
    variance = variance * Matrix(change.cwiseAbs2());
  }
  as_matrix(mean_) = mean;
  as_matrix(mean_square_) = variance + weight * mean.cwiseAbs2();
}

void SoapMatrix::list_tensors(const std::string& prefix, std::map<std::string, Tensor>& tensors) const {
  if (left_) tensors.insert({{prefix + "left_covariance", left_->covariance}, {prefix + "left_basis", left_->basis}});
  if (right_) {
    tensors.insert({{prefix + "right_covariance", right_->covariance}, {prefix + "right_basis", right_->basis}});
  }
}

}  // namespace fluxgrad
