#include <thread>

#include "api_fixture.h"

namespace acctune::runtime {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using Mapping = OnBothDevices;
ACCTUNE_ON_BOTH_DEVICES(Mapping);

TEST_P(Mapping, CopiesOnlyAtTheFirstAndTheLastReference) {
  std::vector<int> a = counting(4);
  data({whole(ACCTUNE_COPY, a)}, [&] {
    a[0] = 50;
    data({section(ACCTUNE_COPY, a.data(), 0, 2)}, [&] { set_on_device(a[1], 60); });
    EXPECT_EQ(a[1], 1);
  });
  EXPECT_THAT(a, ElementsAre(0, 60, 2, 3));
  EXPECT_EQ(acc_is_present(a.data(), 1), 0);
}

TEST_P(Mapping, KeepsStructuredAndDynamicCountsApart) {
  std::vector<int> a = counting(4);
  data({whole(ACCTUNE_COPYIN, a)}, [&] {
    acc_delete_finalize(a.data(), 16);
    EXPECT_EQ(acc_is_present(a.data(), 16), 1);
    acc_create(a.data(), 16);
    acc_create(a.data(), 16);
    set_on_device(a[2], 9);
  });
  acc_copyout(a.data(), 16);
  EXPECT_EQ(a[2], 2);
  acc_copyout(a.data(), 16);
  EXPECT_EQ(a[2], 9);
  EXPECT_EQ(acc_is_present(a.data(), 16), 0);
}

TEST_P(Mapping, JoinsClausesOfOneDirectiveThatNameTheSameData) {
  std::vector<int> a = counting(4);
  data({section(ACCTUNE_COPYIN, a.data(), 1, 2), whole(ACCTUNE_CREATE, a), section(ACCTUNE_COPYOUT, a.data(), 2, 1)},
       [&] {
         EXPECT_EQ(device_copy(a[1]), 1);
         set_on_device(a[1], 8);
         set_on_device(a[2], 9);
       });
  EXPECT_THAT(a, ElementsAre(0, 1, 9, 3));
}

TEST_P(Mapping, SectionsOfOneConstructThatOverlapShareOneCopy) {
  std::vector<int> a = counting(6);
  data({section(ACCTUNE_COPY, a.data(), 4, 2), section(ACCTUNE_COPYIN, a.data(), 0, 3),
        section(ACCTUNE_COPY, a.data(), 2, 3)},
       [&] {
         EXPECT_EQ(acc_is_present(a.data(), 24), 1);
         for (int& element : a) set_on_device(element, device_copy(element) + 10);
       });
  EXPECT_THAT(a, ElementsAre(0, 1, 12, 13, 14, 15));
  EXPECT_EQ(acc_is_present(a.data(), 4), 0);
}

TEST_P(Mapping, ZeroesWhenAsked) {
  std::vector<int> a = counting(3, 1);
  data({whole(ACCTUNE_COPYIN, a)}, [] {});
  acctune_item zeroed = whole(ACCTUNE_COPYOUT, a);
  zeroed.flags = ACCTUNE_ZERO;
  data({zeroed}, [] {});
  EXPECT_THAT(a, ElementsAre(0, 0, 0));
}

TEST_P(Mapping, LeavesEmptyNullAndNoCreateItemsAbsent) {
  const std::vector<int> a = counting(3);
  data({section(ACCTUNE_COPY, a.data(), 0, 0), section(ACCTUNE_COPY, nullptr, 0, 5), whole(ACCTUNE_NO_CREATE, a)},
       [&] { EXPECT_EQ(acc_is_present(a.data(), 0), 0); });
}

TEST_P(Mapping, UpdatesOnlyTheNamedBlockOfAnArray) {
  std::vector<int> cube = counting(3 * 4 * 5);
  data({whole(ACCTUNE_COPYIN, cube)}, [&] {
    std::ranges::fill(cube, -1);
    update({item<int>(ACCTUNE_UPDATE_SELF, "cube", cube.data(), {{1, 2, 80, 0}, {1, 2, 20, 0}, {2, 3, 4, 0}})});
  });
  for (int at = 0; at < 60; ++at) {
    const bool is_named = at / 20 >= 1 && (at / 5 % 4 == 1 || at / 5 % 4 == 2) && at % 5 >= 2;
    EXPECT_EQ(cube[at], is_named ? at : -1) << at;
  }
}

TEST_P(Mapping, TranslatesAddressesBothWays) {
  std::vector<int> a = counting(10);
  data({section(ACCTUNE_COPYIN, a.data(), 4, 3)}, [&] {
    EXPECT_EQ(acc_hostptr(acc_deviceptr(&a[5])), &a[5]);
    EXPECT_EQ(acc_deviceptr(&a[7]), nullptr);
    EXPECT_EQ(acc_is_present(&a[5], 12), 0);
    EXPECT_EQ(static_cast<int*>(acctune_use_device(&site, "a", a.data(), nullptr, 0)) + 4, acc_deviceptr(&a[4]));
  });
  EXPECT_EQ(acctune_use_device(&site, "a", a.data(), nullptr, 1), a.data());
}

struct Record {
  int before = 1;
  int* values = nullptr;
  int after = 2;
};

TEST_P(Mapping, AttachesAMemberWhateverTheOrderOfTheClauses) {
  std::vector<int> a = counting(8);
  Record record{.values = a.data()};
  data({section(ACCTUNE_COPYIN, a.data(), 2, 4, &record.values), item<Record>(ACCTUNE_COPY, "record", &record, {})},
       [&] {
         EXPECT_EQ(device_copy(record.values) + 2, acc_deviceptr(&a[2]));
         set_on_device(record.after, 5);
       });
  EXPECT_EQ(record.values, a.data());
  EXPECT_EQ(record.after, 5);
}

TEST_P(Mapping, KeepsAnAttachedPointerThroughUpdatesUntilItsLastDetach) {
  std::vector<int> a = counting(8);
  Record record{.values = a.data()};
  acc_copyin(&record, sizeof record);
  const void* device = acc_copyin(a.data(), 32);
  auto* pointer = reinterpret_cast<void**>(&record.values);
  acc_attach(pointer);
  acc_attach(pointer);
  record.before = 7;
  acc_update_device(&record, sizeof record);
  acc_update_self(&record, sizeof record);
  EXPECT_EQ(record.values, a.data());
  EXPECT_EQ(device_copy(record.before), 7);
  acc_detach(pointer);
  EXPECT_EQ(device_copy(record.values), device);
  acc_detach(pointer);
  EXPECT_EQ(device_copy(record.values), a.data());
}

TEST_P(Mapping, UsesMemoryThatTheProgramMapped) {
  std::vector<int> a = counting(4);
  void* memory = acc_malloc(16);
  acc_map_data(a.data(), memory, 16);
  acc_update_device(a.data(), 16);
  acc_delete(a.data(), 16);
  EXPECT_EQ(acc_deviceptr(a.data()), memory);
  acc_unmap_data(a.data());
  EXPECT_EQ(acc_is_present(a.data(), 16), 0);
  EXPECT_EQ(read_device<int>(memory, 4), a);
  acc_free(memory);
}

TEST_P(Mapping, CountsPooledMemoryAsFree) {
  const auto free_bytes = [] { return acc_get_property(0, acc_device_current, acc_property_free_memory); };
  const size_t before = free_bytes();
  void* memory = acc_malloc(1000);
  EXPECT_LE(free_bytes(), before - 1000);
  acc_free(memory);
  EXPECT_EQ(free_bytes(), before);
  EXPECT_EQ(acc_malloc(~size_t{0}), nullptr);
}

TEST_P(Mapping, ServesManyThreadsAtOnce) {
  const std::vector<int> common = counting(1000);
  std::vector<std::jthread> threads;
  threads.reserve(16);
  for (int number = 0; number < 16; ++number) {
    threads.emplace_back([&, number] {
      std::vector<int> own(100);
      for (int round = 0; round < 50; ++round) {
        const void* shared = acc_copyin(common.data(), 4000);
        acc_memcpy_device_async(acc_create(own.data(), 400), static_cast<const int*>(shared) + round, 400, number);
        acc_copyout_async(own.data(), 400, number);
        acc_wait(number);
        acc_delete(common.data(), 4000);
        ASSERT_EQ(own, counting(100, round));
      }
    });
  }
  threads.clear();
  EXPECT_EQ(acc_is_present(common.data(), 4), 0);
}

TEST_P(Mapping, TracesEachLevel) {
  const std::vector<int> a = counting(398);
  acc_init(GetParam());
  const auto traced = [&](int level) {
    cray_acc_set_debug_global_level(level);
    return errors_of([&] { data({whole(ACCTUNE_COPY, a)}, [] {}); });
  };
  EXPECT_EQ(traced(0), "");
  EXPECT_EQ(traced(1),
            "ACC: Transfer 1 item (to acc 1592 bytes, to host 0 bytes) from user.c:7\n"
            "ACC: Transfer 1 item (to acc 0 bytes, to host 1592 bytes) from user.c:7\n");
  EXPECT_THAT(traced(2), testing::AllOf(HasSubstr("ACC:       allocate 'a' (1592 bytes)\n"
                                                  "ACC:       copy to acc 'a' (1592 bytes)\n"),
                                        HasSubstr("free 'a' (1592 bytes)"), Not(HasSubstr("0x"))));
  EXPECT_THAT(traced(3), HasSubstr("structured 1, dynamic 0"));
  EXPECT_EQ(acctune_get_debug_global_level(), 3);
}

using MappingErrors = ApiTest;

TEST_F(MappingErrors, NotPresentNamesTheVariableAndItsNeighbours) {
  const std::vector<int> a = counting(100);
  enter_data({item<int>(ACCTUNE_COPYIN, "head", a.data(), {{0, 50, 4, 0}})});
  EXPECT_ERROR(data({section(ACCTUNE_PRESENT, a.data(), 60, 10)}, [] {}),
               "user.c:7: error: 'a' is not present.*'head' \\(200 bytes\\) from user.c:7");
  EXPECT_ERROR(data({section(ACCTUNE_COPY, a.data(), 25, 50)}, [] {}), "'a' is only partly present.*'head'");
  EXPECT_ERROR(acc_update_device(&a[70], 4), "in acc_update_device: the data at 0x[0-9a-f]+ is not present");
}

TEST_F(MappingErrors, AnImplicitItemMayBePartlyPresentButNotInPieces) {
  const std::vector<int> a = counting(100);
  acctune_item implicit = whole(ACCTUNE_COPY, a);
  implicit.flags = ACCTUNE_IMPLICIT;
  enter_data({section(ACCTUNE_COPYIN, a.data(), 10, 10)});
  data({implicit}, [] {});
  enter_data({section(ACCTUNE_COPYIN, a.data(), 50, 10)});
  EXPECT_ERROR(data({implicit}, [] {}), "partly present");
}

TEST_F(MappingErrors, BadArgumentsNameTheirCause) {
  const std::vector<int> a = counting(4);
  EXPECT_ERROR(enter_data({section(ACCTUNE_COPYIN, a.data(), 3, -2)}),
               "user.c:7: error: the section 'a' has the length -2");
  EXPECT_ERROR(enter_data({section(ACCTUNE_CREATE, a.data(), 0, 1L << 40)}),
               "cannot allocate 'a': out of device memory");
  EXPECT_ERROR(acc_memcpy_to_device(acc_malloc(8), a.data(), 16), "has room for 8 bytes, not 16");
  EXPECT_ERROR(acc_free(acc_copyin(a.data(), 16)), "did not come from acc_malloc");
  EXPECT_ERROR(acc_wait(-9), "in acc_wait: -9 is not a queue");
  EXPECT_ERROR(acctune_set_device(&site, "nvidia", 1, 3), "user.c:7: error: there is no nvidia device number 3");
  EXPECT_ERROR(acctune_init(&site, "tpu", 0, 0), "'tpu' is not a device type");
}

TEST_F(MappingErrors, ACopyOutThatAnOverlappingSectionHoldsBackIsAWarning) {
  std::vector<int> a = counting(6);
  const acctune_item first = section(ACCTUNE_COPY, a.data(), 0, 4);
  const acctune_item second = section(ACCTUNE_COPYIN, a.data(), 2, 4);
  EXPECT_THAT(errors_of([&] { data({first, second}, [&] { enter_data({second}); }); }),
              HasSubstr("is not copied to the host, since 'enter data' holds"));
  exit_data({section(ACCTUNE_DELETE, a.data(), 2, 4)});
}

TEST_F(MappingErrors, CopyingOutWhatNothingWroteIsAWarning) {
  const std::vector<int> a = counting(4);
  EXPECT_THAT(errors_of([&] { data({whole(ACCTUNE_COPYOUT, a)}, [] {}); }),
              HasSubstr("user.c:7: warning: 'a' is copied to the host, but nothing has written it"));
}

TEST(HostDevice, SharesItsMemory) {
  acc_set_device_type(acc_device_host);
  int value = 3;
  EXPECT_EQ(acc_copyin(&value, sizeof value), &value);
  EXPECT_EQ(acc_is_present(&value, sizeof value), 1);
  void* memory = acc_malloc(sizeof value);
  acc_memcpy_to_device(memory, &value, sizeof value);
  value = 0;
  acc_memcpy_from_device(&value, memory, sizeof value);
  acc_free(memory);
  EXPECT_EQ(value, 3);
  acctune_site site{};
  EXPECT_EQ(acctune_compute(&site, 0, nullptr, 0, nullptr, nullptr), 0);
}

}  // namespace
}  // namespace acctune::runtime
