#include "models/baselines/polynomial.h"

#include <Eigen/Cholesky>
#include <unordered_map>
#include <utility>

namespace fluxgrad {
namespace {

// A term's exponents as the digits of a number, so that the product of two terms has the sum of their codes.
std::vector<int64_t> exponent_codes(std::span<const Monomial> terms) {
  const int64_t base = 2 * std::ssize(terms.front()) + 1;
  std::vector<int64_t> codes(terms.size());
  for (size_t i = 0; i < terms.size(); ++i) {
    for (const int64_t variable : terms[i]) codes[i] += std::llround(std::pow(base, variable));
  }
  return codes;
}

}  // namespace

std::vector<Monomial> all_monomials(int64_t variables, int64_t degree) {
  std::vector<Monomial> terms{{}};
  for (int64_t place = 0; place < degree; ++place) {
    for (const Monomial& shorter : std::exchange(terms, {})) {
      for (int64_t factor = shorter.empty() ? 0 : shorter.back(); factor < variables; ++factor) {
        terms.emplace_back(shorter).push_back(factor);
      }
    }
  }
  return terms;
}

// By the normal equations. Many pairs of terms have the same product, so only the first such pair is summed over the
// rows: at degree 5 in seven variables, one in sixteen.
std::vector<double> fit_polynomial(std::span<const Monomial> terms, std::span<const float> values,
                                   std::span<const double> targets, double penalty) {
  const int64_t count = std::ssize(terms), rows = std::ssize(targets);
  const std::vector<int64_t> codes = exponent_codes(terms);
  struct Product {
    int64_t left, right;
    double sum = 0;
  };
  std::vector<Product> products;
  std::unordered_map<int64_t, uint32_t> product_of;
  std::vector<uint32_t> product_in_cell;  // of the lower half, column by column
  product_in_cell.reserve(count * (count + 1) / 2);
  for (int64_t j = 0; j < count; ++j) {
    for (int64_t i = j; i < count; ++i) {
      const auto [found, is_new] = product_of.try_emplace(codes[i] + codes[j], products.size());
      if (is_new) products.push_back({i, j});
      product_in_cell.push_back(found->second);
    }
  }

  constexpr int64_t kBlock = 64;  // rows whose terms stay in the cache
  const Eigen::Map<const Eigen::MatrixXf> variables(values.data(), rows, std::ssize(values) / rows);
  Eigen::VectorXd moments = Eigen::VectorXd::Zero(count);
  Eigen::Matrix<double, kBlock, Eigen::Dynamic> x(kBlock, count), factors(kBlock, variables.cols());
  for (int64_t first = 0; first < rows; first += kBlock) {
    const int64_t some = std::min(kBlock, rows - first);
    factors.setZero().topRows(some) = variables.middleRows(first, some).cast<double>();
    x.setOnes();
    for (int64_t i = 0; i < count; ++i) {
      for (const int64_t variable : terms[i]) x.col(i).array() *= factors.col(variable).array();
      moments[i] += x.col(i).head(some).dot(Eigen::VectorXd::Map(&targets[first], some));
    }
    for (Product& product : products) product.sum += x.col(product.left).dot(x.col(product.right));
  }

  const auto gram = [&] {
    Eigen::MatrixXd lower(count, count);
    auto cell = product_in_cell.begin();
    for (int64_t j = 0; j < count; ++j) {
      for (int64_t i = 0; i < count; ++i) lower(i, j) = i < j ? 0 : products[*cell++].sum;
    }
    // The constant goes free, so that the unit of the targets does not matter.
    lower.diagonal().tail(count - 1).array() += penalty * static_cast<double>(rows);
    return lower;
  };
  Eigen::MatrixXd factor = gram();
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> cholesky(factor);  // in place
  // Under a tiny penalty, rounding can spoil that. Pivoting is slower, and always ends.
  const Eigen::VectorXd weights =
      cholesky.info() == Eigen::Success ? Eigen::VectorXd(cholesky.solve(moments)) : gram().ldlt().solve(moments);
  return {weights.begin(), weights.end()};
}

}  // namespace fluxgrad
