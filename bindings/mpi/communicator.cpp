#include <climits>
#include <string>

#include "cltally/error.hpp"
#include "cltally/mpi.hpp"

namespace cltally::mpi {
namespace {

void check(int status, const char* function) {
  if (status == MPI_SUCCESS) return;
  std::string text(MPI_MAX_ERROR_STRING, '\0');
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw Error(std::string(function) + " failed: " + text.substr(0, length));
}

int count_of(std::size_t words) {
  if (words > INT_MAX) throw UsageError("words: " + std::to_string(words) + " are more than MPI can count");
  return static_cast<int>(words);
}

}  // namespace

Communicator::Communicator(MPI_Comm communicator) : communicator_(communicator) {
  int started = 0;
  int ended = 0;
  check(MPI_Initialized(&started), "MPI_Initialized");
  check(MPI_Finalized(&ended), "MPI_Finalized");
  if (started == 0 || ended != 0) throw UsageError("communicator: MPI is not running; call MPI_Init first");
  if (communicator == MPI_COMM_NULL) throw UsageError("communicator: it is null");
  int has_two_groups = 0;
  check(MPI_Comm_test_inter(communicator, &has_two_groups), "MPI_Comm_test_inter");
  if (has_two_groups != 0) throw UsageError("communicator: it is an intercommunicator");
  check(MPI_Comm_rank(communicator, &rank_), "MPI_Comm_rank");
}

void Communicator::sum(std::span<std::uint64_t> words) {
  check(
      MPI_Allreduce(MPI_IN_PLACE, words.data(), count_of(words.size()), MPI_UINT64_T, MPI_SUM, communicator_),
      "MPI_Allreduce");
}

void Communicator::least(std::span<std::int64_t> words) {
  check(
      MPI_Allreduce(MPI_IN_PLACE, words.data(), count_of(words.size()), MPI_INT64_T, MPI_MIN, communicator_),
      "MPI_Allreduce");
}

void Communicator::sum_before(std::span<std::uint64_t> words) {
  check(MPI_Exscan(MPI_IN_PLACE, words.data(), count_of(words.size()), MPI_UINT64_T, MPI_SUM, communicator_),
        "MPI_Exscan");
}

}  // namespace cltally::mpi
