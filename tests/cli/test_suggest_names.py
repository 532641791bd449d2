"""Names in other scripts are values, and messages in those scripts still are kinds."""
import itertools

import pytest

CHINESE = ["张三", "李四", "王小明", "欧阳娜娜", "赵六", "陈静", "刘德华", "张伟", "李娜", "王芳", "司马相如", "周杰", "吴京",
           "黄晓明", "孙丽"]
JAPANESE = ["山田太郎", "佐藤花子", "鈴木一郎", "たなか", "ジョンソン", "高橋健"]
KOREAN = ["김민수", "이서연", "박지훈", "남궁민수", "최준"]
RUSSIAN = ["Иван", "Иван Петров", "Анна Каренина", "Лев Николаевич Толстой", "Ольга", "Пётр Сидоров"]
ARABIC = ["محمد علي", "فاطمة", "عبد الله حسن", "ليلى", "عمر خالد"]
MIXED = ["alice", "bob", "张三", "Иван Петров", "Nguyễn Văn An", "José García", "김민수", "山田太郎", "สมชาย", "carol", "dave"]


@pytest.mark.parametrize("messages, names", [
    (["用户{}登录成功", "用户{}登录失败", "用户{}修改了收货地址"], CHINESE),
    (["用户{}登录成功", "用户{}登录失败"], CHINESE[:5]),
    (["用户 {} 登录成功", "用户 {} 登录失败", "订单已发货，收件人：{}"], CHINESE),
    (["{}登录成功", "{}退出了系统"], CHINESE),
    (["{}向{}转账100元", "{}关注了{}的店铺"], CHINESE),
    (["User {} logged in", "User {} logged out", "Payment refused for {}", "saved user={} id=7"], CHINESE),
    (["{} logged in", "{} sent a message to {}"], CHINESE),
    (["ユーザー{}がログインしました", "ユーザー{}がログアウトしました"], JAPANESE),
    (["사용자 {} 로그인 성공", "사용자 {} 로그인 실패", "사용자 {}님이 주문을 취소했습니다"], KOREAN),
    (["Пользователь {} вошёл в систему", "Пользователь {} вышел из системы"], RUSSIAN),
    (["User {} logged in", "Could not find an account for {}"], ARABIC),
    (["User {} logged in", "User {} logged out", "Accepted password for {} from 192.0.2.7"], MIXED),
    (["订单创建成功", "订单已取消", "订单支付失败", "订单超时", "订单退款完成 id=7", "库存不足 id=7", "连接数据库失败 id=7",
      "缓存已刷新 id=7", "create order 成功", "create order 失败"], [""]),
    (["Ошибка подключения", "Запуск сервера", "Остановка сервера", "Ошибка чтения"], [""]),
])
def test_each_message_is_one_kind(box, messages, names):
    pairs = list(itertools.product(names, repeat=2))
    kinds = [[f"2024-03-07 09:15:00 INFO {message.format(*pair)}" for pair in pairs] for message in messages]
    box.write("a.log", "".join(line + "\n" for lines in zip(*kinds) for line in lines))
    box.write("s.rules", box.run("--suggest", "--top", "0", "a.log").stdout)
    box.run("--batch", "-r", "s.rules", "-o", "out", "a.log")
    files = [content.decode().splitlines() for content in box.files().values() if content]
    assert sorted(files) == sorted(kinds), box.read("s.rules").decode()
